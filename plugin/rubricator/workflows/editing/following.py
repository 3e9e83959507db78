"""An index's pool and follower, kept in memory until the model, the answers or much of the index changes."""

import time
from collections.abc import Sequence
from dataclasses import replace

from rubricator.core.documents import Document
from rubricator.core.editing.following import Answered, Follower
from rubricator.core.editing.pool import POOL_SIZE, DocumentPool
from rubricator.core.encoder import opening, text_of
from rubricator.core.model import Model
from rubricator.store.sampling import sample_hits
from rubricator.workflows.encoding import CachingEncoder
from rubricator.workflows.examples import Examples
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.reading import hit_document
from rubricator.workflows.workspace import Workspace

_FOLLOWED_ANSWERS = 1500
_MOST_ENCODED = 500
"""Training leaves the vectors of its documents in the cache. Of the others, an editor waits only for so many."""


def follower_of(workspace: Workspace, index: str) -> Follower:
    model, judgements = workspace.model(), Judgements(workspace)
    rough_size, hour = f"{workspace.index(index).count():.1e}", time.monotonic() // 3600
    version = model.id, index, workspace.fields(index), rough_size, hour

    def follow() -> Follower:
        answers = [(e.document, e.concepts) for e in judgements.latest(_FOLLOWED_ANSWERS) if e.concepts is not None]
        answers.sort(key=lambda answer: answer[0].id)
        return Follower(workspace.cached("pool", version, lambda: _pool(workspace, index, model, answers)), answers)

    return workspace.cached("follower", (version, judgements.stamp()), follow)


def _pool(workspace: Workspace, index: str, model: Model, answers: Sequence[Answered]) -> DocumentPool:
    fields = workspace.fields(index)
    hits = sample_hits(workspace.index(index), POOL_SIZE, [*fields.text_paths, *model.value_paths])
    labelled = {each.document.fingerprint for each in Examples(workspace).given().values() if each.concepts}
    whole = (hit_document(hit, fields) for hit in hits)
    documents = sorted((_start(e) for e in whole if e.fingerprint not in labelled), key=lambda e: (e.fingerprint, e.id))
    if model.encoder is None:
        return DocumentPool(model, documents)
    encoder = CachingEncoder(model.encoder, workspace.models.vectors, lambda step, share: None)
    left_out = {each.id for each in [each for each in documents if not encoder.knows(text_of(each))][_MOST_ENCODED:]}
    pool = DocumentPool(replace(model, encoder=encoder), [each for each in documents if each.id not in left_out])
    pool.read([document for document, _ in answers])
    encoder.save()
    return pool


def _start(document: Document) -> Document:
    return Document(document.id, opening(document.title), opening(document.text), document.source)
