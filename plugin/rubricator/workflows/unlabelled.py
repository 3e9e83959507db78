"""The unlabelled documents that teach a model: a sample of the attached indices, or of files that the project keeps."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import msgspec

from rubricator.core.documents import Document, Fields
from rubricator.core.encoder import opening
from rubricator.core.learning.packing import digest_parts
from rubricator.core.settings import FILES, Settings
from rubricator.errors import Hint, InputError, RubricatorError, UnavailableError
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.parts import Parts
from rubricator.store.sampling import sample_hits
from rubricator.workflows.reading import Input, Tally, read
from rubricator.workflows.workspace import Workspace

SAMPLE_SIZE = 20_000
KEYWORDS = ("indices", "none")


def read_unlabelled(inputs: Input, fields: Fields, tally: Tally) -> tuple[str, Parts | None]:
    """The setting for a keyword or for some input, and a sample of the input's documents as an asset."""
    if isinstance(inputs, str) and inputs in KEYWORDS:
        return inputs, None
    documents = _sample(found.document for found in read(inputs, fields, tally))
    if not documents:
        names = ", ".join(f'"{name}"' for name in (fields.title, *fields.text))
        hint = Hint("name the fields", options=("title-field", "fields"))
        raise InputError(f"no unlabelled document has any text in {names}", hint)
    asset = {"documents": msgspec.json.encode([(document.title, document.text) for document in documents])}
    return FILES + digest_parts(asset.items()), asset


def load_unlabelled(
    workspace: Workspace, settings: Settings, notify: Callable[[str], None], new: Parts | None = None
) -> list[Document]:
    """`new` is the asset that the settings name, if it is not stored yet."""
    if asset_id := settings.unlabelled_asset:
        if parts := new or workspace.models.assets.get(asset_id):
            return [_document(*each) for each in msgspec.json.decode(parts["documents"], type=list[tuple[str, str]])]
        hint = Hint('name them again, or "indices" or "none"', options=("unlabelled",))
        raise InputError("the project no longer has the unlabelled documents that its settings name", hint)
    return _sample(_indexed(workspace, notify)) if settings.unlabelled == "indices" else []


def _indexed(workspace: Workspace, notify: Callable[[str], None]) -> Iterator[Document]:
    for attachment in sorted(workspace.collection(ATTACHMENTS).scan(), key=lambda each: each.index):
        fields = attachment.fields
        try:
            for hit in sample_hits(workspace.index(attachment.index), SAMPLE_SIZE, [fields.title, *fields.text]):
                with suppress(InputError):
                    yield fields.document(hit.get("_source", {}), hit["_id"])
        except UnavailableError:
            raise
        except RubricatorError as error:
            notify(f'The documents of "{attachment.index}" teach nothing this time: {error.message}.')


def _sample(documents: Iterable[Document]) -> list[Document]:
    """The texts with the smallest digests, each once. Their order does not matter, and new ones displace few."""
    kept: dict[str, Document] = {}
    for whole in documents:
        if (document := _document(whole.title, whole.text)).title or document.text:
            kept[document.id] = document
        if len(kept) == 2 * SAMPLE_SIZE:
            kept = {key: kept[key] for key in heapq.nsmallest(SAMPLE_SIZE, kept)}
    return [kept[key] for key in heapq.nsmallest(SAMPLE_SIZE, kept)]


def _document(title: str, text: str) -> Document:
    title, text = (opening(part).encode(errors="ignore").decode() for part in (title, text))
    return Document(Document("", title, text).fingerprint, title, text)
