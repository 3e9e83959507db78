"""Legal stop words: nearly every act has them, whatever it is about."""

import re
from collections.abc import Sequence

from rubricator.core.documents import Document
from rubricator.core.links.dates import MONTHS

_OPENING = 1500
_SHARE_OF_LAWS = 0.3
_LEGAL = re.compile(r"shall |pursuant to|Having regard|Article [0-9]|(?:Regulation|Decision) \(E|[0-9]/E[CUE]")

_FORMULAE = """
    article articles annex annexes paragraph paragraphs subparagraph chapter recital thereof thereto hereby whereas
    regulation regulations directive directives decision decisions recommendation treaty parliament council commission
    ec eec eu eea relevance text oj journal eli europa codified codification recast corrigendum
    shall may must pursuant accordance regard regards concerning relating referred respect certain including
    amending amended amendment amendments repealing repealed replacing replaced supplementing implementing delegated
    establish establishing established establishes lay lays laid adopted adopt apply applies applicable
    delivered consulted
"""
_GENERALITIES = """
    european union community communities member states state national official general common specific detailed
    rules provisions measures requirements conditions procedure procedures purpose purposes application framework
    implementation introduction establishment scope subject matter objective objectives aim act acts law opinion
    ensure provide provided provides required necessary appropriate relevant following concerned related effective
    competent authority authorities body bodies parties level period date force entry case cases order set use
    laying
"""

FORMULAE = frozenset((*_FORMULAE.split(), *MONTHS))
"""They count as stop words."""

GENERALITIES = frozenset(_GENERALITIES.split())
"""They may be part of a label, as in "official controls", but not all of it."""


def are_laws(documents: Sequence[Document]) -> bool:
    laws = sum(bool(_LEGAL.search(f"{each.title[:_OPENING]} {each.text[:_OPENING]}")) for each in documents)
    return laws > _SHARE_OF_LAWS * len(documents)
