"""Generated articles: each mixes its product's own words with the phrases of one attribute."""

import random

from rubricator.core.documents import Example
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept

PHRASES = {
    "prices": ["costs less than", "on sale", "the price is", "cheap to buy", "a discount", "pay monthly"],
    "repair": ["stopped working", "replace the part", "call a technician", "a fault", "is broken", "error code"],
    "cleaning": ["wipe it down", "warm soapy water", "a damp cloth", "rinse well", "remove the dust", "let it dry"],
}
FILLER = ["you can", "at home", "most people", "every week", "it is", "in the morning", "for years", "with the family"]


def products(count, group=None):
    return Taxonomy(
        [Concept("top", "Top"), *(Concept(f"p{n}", f"Gadget{n}", ("top",), group=group) for n in range(count))]
    )


def article(concept, attribute, number=0, origin="data", label=None):
    chance = random.Random(f"{concept}{attribute}{number}")
    name = f"gadget{concept[1:]}"
    parts = [name, *chance.sample(PHRASES[attribute], 3), *chance.sample(FILLER, 4), f"ref{chance.randrange(9999)}"]
    chance.shuffle(parts)
    return Example(f"{concept}-{attribute}-{number}", "", " ".join(parts), (concept,), label or attribute, origin)


def articles(concepts, each=2, attributes=PHRASES, origin="data"):
    return [
        article(f"p{n}", attribute, copy, origin) for n in concepts for attribute in attributes for copy in range(each)
    ]


def record(example):
    """An article as a labelled record."""
    path = ["Top", f"Gadget{example.concepts[0][1:]}"]
    return {"id": example.id, "text": example.text, "categories": [path], "attribute": example.attribute}
