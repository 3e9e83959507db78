"""An evaluation as tables of text, the same on a terminal and in the HTML report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rubricator.core.attributes import Score
from rubricator.core.evaluation.judge import Evaluation
from rubricator.core.evaluation.measures import Agreement, FilingMeasures
from rubricator.core.text.languages import english_name


@dataclass(frozen=True, slots=True)
class ReportTable:
    """The first `left` columns are text, the rest figures."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1


_MEASURES = ("exact", "filed", "wrong", "specificity")
_GIVEN = ("concepts a document", "wrong of those")
_AGREEMENT = ("precision", "recall", "F1")


def tables(evaluation: Evaluation) -> Iterator[ReportTable]:
    if evaluation.documents:
        yield from (table for table in _concept_tables(evaluation) if table.rows)
    if found := evaluation.attributes:
        row = (f"{found.documents:,}", *_percents(found.accuracy, found.given, found.wrong, found.macro_f1))
        yield ReportTable("Attributes", ("documents", "accuracy", "given", "wrong", "macro-F1"), [row], left=0)
    if paper := evaluation.attribute_methods:
        yield _methods("Attributes by rules and learner, the concept being known", paper.hybrids)
        yield _methods("Attributes by the set to choose from, the concept being known", paper.attribute_sets)


def caveats(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.seen:
        yield f"{evaluation.seen:,} of the documents are examples of this model, so the figures flatter it."
    if evaluation.unknown:
        yield f"{evaluation.unknown:,} of the documents have only concepts that the model does not know."


def _concept_tables(evaluation: Evaluation) -> Iterator[ReportTable]:
    measures = evaluation.measures
    ways = evaluation.strategies | {evaluation.strategy: measures}
    given = _GIVEN if evaluation.max_concepts > 1 else ()

    def cells(each: FilingMeasures) -> tuple[str, ...]:
        return *_measures(each), *(f"{each.given:.2f}", *_percents(each.given_wrong))[: len(given)]

    rows = [(name, *cells(each), *_percents(each.hierarchical.f1)) for name, each in ways.items()]
    yield ReportTable("Measures", ("strategy", *_MEASURES, *given, "hierarchical F1"), rows)
    yield ReportTable(
        "All concepts given",
        ("", *_AGREEMENT),
        [("exact", *_agreement(measures.concepts)), ("with their ancestors", *_agreement(measures.hierarchical))],
    )
    ranking = evaluation.ranking
    figures = ranking.precision_at_5, ranking.recall_at_5, ranking.f1_at_5, ranking.ndcg_at_5, ranking.ndcg
    headers = ("precision@5", "recall@5", "F1@5", "nDCG@5", "nDCG@10")
    yield ReportTable("The likeliest concepts, however unsure", headers, [_percents(*figures)], left=0)
    yield _by_level(evaluation.per_level, ways)
    yield ReportTable(
        "Climb at other error rates",
        ("error rate", *_MEASURES, *given),
        [(f"{100 * each.error_rate:g}%", *cells(each.measures)) for each in evaluation.curve],
    )
    yield ReportTable(
        "By language",
        ("language", *_MEASURES),
        [(english_name(language), *_measures(each)) for language, each in evaluation.languages.items()],
    )
    yield ReportTable(
        "Weakest concepts",
        ("concept", "documents", *_AGREEMENT),
        [(each.path, f"{each.documents:,}", *_agreement(each.agreement)) for each in evaluation.weakest],
    )
    yield ReportTable(
        "Commonest confusions",
        ("belongs under", "filed under", "documents"),
        [(each.true, each.filed, f"{each.documents:,}") for each in evaluation.confusions],
        left=2,
    )


def _by_level(per_level: Sequence[float], ways: dict[str, FilingMeasures]) -> ReportTable:
    """Tables 1 and 2 of Wibowo and Williams (2002)."""
    depth = max(len(per_level), *(len(each.levels) for each in ways.values()))

    def padded(cells: list[str]) -> list[str]:
        return cells + ["–"] * (depth - len(cells))

    rows = [["each level alone", *padded([f"{100 * right:.1f}/100.0" for right in per_level]), ""]]
    for name, measures in ways.items():
        cells = [f"{100 * at.correct:.1f}/{100 * at.assigned:.1f}" if at.assigned else "–" for at in measures.levels]
        correct, assigned = sum(at.correct for at in measures.levels), sum(at.assigned for at in measures.levels)
        rows.append([name, *padded(cells), f"{100 * correct:.1f}/{100 * assigned:.1f}"])
    headers = ("strategy", *(f"level {level + 1}" for level in range(depth)), "total")
    return ReportTable("Correct/assigned by level, in % of all documents", headers, rows)


def _methods(title: str, scores: Sequence[Score]) -> ReportTable:
    """Table 3 or 4 of the paper on attribute-based classification."""
    rows = [(s.method, str(s.assigned), *_percents(s.accuracy, s.precision, s.recall, s.f_score)) for s in scores]
    return ReportTable(title, ("method", "attributes assigned", "accuracy", *_AGREEMENT), rows)


def _measures(measures: FilingMeasures) -> tuple[str, ...]:
    return *_percents(measures.exact, measures.filed, measures.wrong), f"{measures.specificity:.3f}"


def _agreement(agreement: Agreement) -> tuple[str, ...]:
    return _percents(agreement.precision, agreement.recall, agreement.f1)


def _percents(*shares: float) -> tuple[str, ...]:
    return tuple(f"{share:.1%}" for share in shares)
