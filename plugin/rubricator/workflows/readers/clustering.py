"""Clustering result lists that are already in hand. It needs no engine and no model."""

from collections.abc import Iterator, Mapping, Sequence

from rubricator.core.clustering.clusterers import Clustering, cluster
from rubricator.core.clustering.metadata import concept_labels, keywords_of
from rubricator.core.clustering.profile import Profile
from rubricator.core.clustering.results import ResultList
from rubricator.core.documents import RUBRIC, Document, Fields, Source, values_at
from rubricator.core.rubric import RubricField, deepest, rubrics_in
from rubricator.core.taxonomy.concepts import SEPARATOR
from rubricator.core.text import language_code
from rubricator.errors import InputError
from rubricator.formats.records import Rejection
from rubricator.workflows.reading import Input, Tally, read

_LIST_FIELDS = Fields(id="query", title="query", text=("query",))


def cluster_lists(
    inputs: Input,
    profile: Profile | None = None,
    *,
    fields: Fields | None = None,
    keyword_field: str | None = None,
    language: str = "en",
    banned: Sequence[str] = (),
    tally: Tally | None = None,
) -> Iterator[Clustering]:
    """Cluster each `{"query", "results": [documents]}` record.

    The metadata of a result are the values of `keyword_field`, or else the concepts of its rubric or its categories.
    """
    language, fields, tally = language_code(language), fields or Fields(), tally or Tally.strict()
    for found in read(inputs, _LIST_FIELDS, tally):
        try:
            listed = _result_list(found.document, fields, keyword_field)
        except InputError as error:
            tally.reject(Rejection(found.location, error.plain))
        else:
            # It is the results that need text; a list may come without a query.
            tally.without_text += sum(not (each.title or each.text) for each in listed.documents) - (not listed.query)
            yield cluster(listed, profile, language, banned)


def _result_list(record: Document, fields: Fields, keyword_field: str | None) -> ResultList:
    results = record.source.get("results")
    if not isinstance(results, list) or not all(isinstance(result, Mapping) for result in results):
        raise InputError(
            '"results" must be a list of documents, as in {"query": "…", "results": [{"id": …, "text": …}]}'
        )
    documents = []
    for number, result in enumerate(results, 1):
        try:
            documents.append(fields.document(result))
        except InputError as error:
            raise error.at(f"result {number}") from None
    keywords = {each.id: _keywords(each.source, fields, keyword_field) for each in documents}
    return ResultList(record.title, documents, keywords if keyword_field else concept_labels(keywords))


def _keywords(source: Source, fields: Fields, keyword_field: str | None) -> list[str]:
    rubric = RubricField(RUBRIC if RUBRIC in source else next(iter(rubrics_in(source)), RUBRIC))
    if (keywords := keywords_of(source, keyword_field, rubric)) or keyword_field:
        return keywords
    listed = categories if isinstance(categories := source.get(fields.categories), list) else [categories]
    paths = [SEPARATOR.join(label for label in values_at(path, "") if isinstance(label, str)) for path in listed]
    return deepest(paths)
