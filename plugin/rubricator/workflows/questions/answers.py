"""What editors say about questions: the answers that they pin or remove, and cue words. Both apply at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rubricator.core.documents import digest
from rubricator.core.languages import analyzer_for
from rubricator.core.questions.lexicon import Cue
from rubricator.core.questions.reader import MultilingualReader, QuestionReader
from rubricator.core.taxonomy.attributes import Cues
from rubricator.core.taxonomy.concepts import clean_label, fold_label, listed
from rubricator.core.taxonomy.reshaping import union
from rubricator.errors import NotFoundError, RubricatorError
from rubricator.store.collection import Kind
from rubricator.store.queries import (
    field_is,
    with_ids,
)
from rubricator.store.renamings import RENAMINGS
from rubricator.workflows.editing.renames import AttributeNames, current_names
from rubricator.workflows.journal import Journal
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Pin:
    """A document that comes first among a pair's answers, or if `removed` is never one of them."""

    index: str
    concept: str
    attribute: str
    document: str
    removed: bool = False

    @property
    def key(self) -> str:
        return digest(self.index, self.concept, self.attribute, self.document)


def cues_key(attribute: str) -> str:
    return digest(attribute)


def edited(old: Cues, added: Sequence[str], removed: Sequence[str]) -> Cues:
    kept = tuple(word for word in union(old.added, added) if word not in removed)
    return Cues(old.attribute, kept, union((word for word in old.removed if word not in added), removed))


PINS = Kind("pins", Pin, lambda pin: pin.key)
CUES = Kind("cues", Cues, lambda cues: cues_key(cues.attribute))


class Answers:
    """Pins and cue words are stored under an attribute's name of today, which the published model may not know."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._journal = Journal(workspace)

    def reader(self) -> QuestionReader:
        """Reads questions with the published concepts and today's cue words."""
        workspace = self._workspace
        model, edits = workspace.published_id(), workspace.collection(CUES)

        def build() -> QuestionReader:
            settings, taxonomy = workspace.models.info(model).settings, workspace.published_taxonomy()
            lexicon = workspace.models.lexicon(model)
            current = AttributeNames(workspace, model, lexicon.cues).today
            stored = {each.attribute: each for each in edits.scan()}
            own = [replace(stored[current(name)], attribute=name) for name in lexicon.cues if current(name) in stored]
            if settings.other_languages:
                return MultilingualReader(taxonomy, lexicon, analyzer_for(settings, taxonomy), own)
            return QuestionReader(taxonomy, lexicon, settings.language, own)

        return workspace.cached(
            "question reader", (model, edits.stamp(), workspace.collection(RENAMINGS).stamp()), build
        )

    def cues(self) -> dict[str, tuple[Cue, ...]]:
        """Each attribute's cue words, the strongest first."""
        return self.reader().cues

    def edit_cues(self, attribute: str, *, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
        """Add words or phrases that ask for an attribute, or take some away. Retraining keeps these edits."""
        attribute = self._stored_name(attribute)
        added, removed = ([fold_label(clean_label(word)) for word in listed(words)] for words in (add, remove))
        with self._journal.change(f'Edited the cue words of "{attribute}"') as change:
            old = self._workspace.collection(CUES).get(cues_key(attribute)) or Cues(attribute)
            change.put(CUES, edited(old, added, removed))

    def attribute(self, name: str) -> str:
        """An attribute of the published model, as it is spelt there."""
        known = self.cues()
        for attribute in known:
            if fold_label(attribute) == fold_label(name):
                return attribute
        names, meant = self._names(), fold_label(current_names(self._workspace)(name))
        if renamed := next((each for each in known if fold_label(names.today(each)) == meant), None):
            return renamed
        raise NotFoundError(f'there is no attribute "{name}": the model has {", ".join(sorted(known)[:20]) or "none"}')

    def _stored_name(self, name: str) -> str:
        return self._names().today(self.attribute(name))

    def _names(self) -> AttributeNames:
        return AttributeNames(self._workspace, self._workspace.published_id(), self.cues())

    def pins(self, concept: str | None = None) -> list[Pin]:
        """All pinned and removed answers, or those of one concept."""
        query = None
        if concept:
            found = self._workspace.taxonomy().find(concept)
            query = field_is("concept", [found.id, *found.replaces])
        return sorted(self._workspace.collection(PINS).scan(query), key=lambda p: (p.concept, p.attribute, p.document))

    def pins_in(self, index: str) -> list[Pin]:
        """Those made under this name, or under another for the same documents, such as an alias."""
        pins = self.pins()
        if not (others := {pin.index for pin in pins} - {index}):
            return pins
        own = self._concrete(index)
        same = {index, *(other for other in others if own & self._concrete(other))}
        return [pin for pin in pins if pin.index in same]

    def _concrete(self, index: str) -> set[str]:
        try:
            return set(self._workspace.index(index).mappings())
        except RubricatorError:
            return set()

    def pin(self, index: str, concept: str, attribute: str, document: str, *, removed: bool = False) -> Pin:
        found = self._workspace.published_taxonomy().find(concept)
        pin = Pin(index, found.id, self._stored_name(attribute), document, removed)
        if not self._workspace.index(index).count(with_ids([document])):
            raise NotFoundError(f'the index "{index}" has no document "{document}"')
        summary = f'{"Removed" if removed else "Pinned"} "{document}" as an answer on "{found.label}": {pin.attribute}'
        with self._journal.change(summary) as change:
            change.put(PINS, pin)
        return pin

    def unpin(self, index: str, concept: str, attribute: str, document: str) -> None:
        """Take back a pin or a removal."""
        pins = [pin for pin in self.pins(concept) if (pin.index, pin.document) == (index, document)]
        # The pages name an attribute as the published model does, and the list of pins as editors do today.
        today = current_names(self._workspace)(attribute)
        published = next((each for each in self.cues() if fold_label(each) == fold_label(attribute)), None)
        names = (self._names().today(published) if published else today, today)
        found = ([pin.key for pin in pins if fold_label(pin.attribute) == fold_label(name)] for name in names)
        keys = next(filter(None, found), None)
        if not keys:
            raise NotFoundError(f'"{document}" is neither pinned nor removed there')
        with self._journal.change(f'Took back the word on the answer "{document}"') as change:
            change.delete(PINS, *keys)
