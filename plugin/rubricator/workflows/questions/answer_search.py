"""The searches that gather a question's candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

from rubricator.core.documents import Fields
from rubricator.core.questions.reader import Reading
from rubricator.store.documents import DocumentIndex, shown_fields
from rubricator.store.facets import PublishedTree
from rubricator.store.queries import all_of, any_of, any_words, none_of, rubric_is, with_ids, worth
from rubricator.store.scrolling import Json

_MOST_WORDS = 200
_MOST_FUZZY_WORDS = 10
_OF_THE_CONCEPT, _BY_ITS_WORDS, _OF_ANY_CONCEPT = 30, 10, 20


@dataclass(frozen=True, slots=True)
class AnswerSearch:
    """With `fuzzy`, words that are spelt nearly like the question's count too."""

    index: DocumentIndex
    fields: Fields
    tree: PublishedTree
    reading: Reading
    fuzzy: bool = False

    def matching(self) -> Json:
        """Every document that may be an answer: those of the question's concepts, and any with one of its words."""
        concepts = [concept for topic in self.reading.topics for concept in topic.concepts]
        return any_of(self._all_words(), self.tree.under([*concepts, *self.reading.guesses]))

    def candidates(self, within: Json | None = None) -> list[Json]:
        """The concept's documents by attribute and by words, and then any by words. Their number is bounded."""
        reading, found = self.reading, []
        if concepts := reading.guesses or (reading.topics[0].concepts if reading.topics else ()):
            under = self.tree.under(concepts)
            lifts = [self._all_words(), *self._attribute_boosts(1000)]
            found = self._search(all_of(under, within, lifted_by=lifts), _OF_THE_CONCEPT)
            if len(found) == _OF_THE_CONCEPT and reading.words:
                # The attribute's documents may have crowded out one that holds the question's very words.
                found += self._search(all_of(under, within, ranked_by=self._words(reading.words)), _BY_ITS_WORDS)
        return found + self.rest(within, [], size=_OF_ANY_CONCEPT)

    def rest(self, within: Json | None, without: Sequence[str], *, size: int, offset: int = 0) -> list[Json]:
        """The matches in the engine's order."""
        others = none_of(with_ids(without))
        query = all_of(within, others, ranked_by=self.matching(), lifted_by=self._attribute_boosts(2))
        return self._search(query, size, offset)

    def by_id(self, ids: Sequence[str], within: Json | None) -> list[Json]:
        return self._search(all_of(with_ids(ids), within), len(ids)) if ids else []

    def _all_words(self) -> Json:
        return self._words([*self.reading.name, *self.reading.words])

    def _words(self, words: Sequence[str]) -> Json:
        return any_words(words[: _MOST_FUZZY_WORDS if self.fuzzy else _MOST_WORDS], self.fields, fuzzy=self.fuzzy)

    def _attribute_boosts(self, scale: float) -> list[Json]:
        asked = self.reading.attributes[:5]
        return [worth(each.score * scale, rubric_is(self.tree.rubric, "attribute", each.attribute)) for each in asked]

    def _search(self, query: Json, size: int, offset: int = 0) -> list[Json]:
        return list(self.index.page(query, shown_fields(self.fields, self.tree.rubric), size=size, offset=offset).items)
