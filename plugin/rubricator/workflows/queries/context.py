"""What searching, understanding and suggesting all need, kept between requests."""

from functools import cached_property

from rubricator.core.model import Model
from rubricator.core.queries.completion import NameCompleter
from rubricator.core.questions.reader import QuestionReader
from rubricator.core.text.stop_words import Vocabulary
from rubricator.store.stamps import stamp_and_pin
from rubricator.workflows.questions.answers import Answers
from rubricator.workflows.workspace import Workspace


class SearchContext:
    """Of one index, under one publication. The model is loaded only when it is asked for."""

    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self.index = workspace.index(index)
        self.fields = workspace.fields(index)
        self.tree = workspace.published_tree()
        self.analyzer = workspace.analyzer()

    @cached_property
    def model(self) -> Model:
        return self._workspace.model()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(",".join(self.analyzer.languages), "")

    @cached_property
    def names(self) -> NameCompleter:
        """Shared with the other indices, since it is slow to make for a large taxonomy."""
        parts = self.tree.taxonomy, self.analyzer
        return self._workspace.cached("name completer", parts, lambda: NameCompleter(*parts))

    @cached_property
    def reader(self) -> QuestionReader:
        """For the names in a query. Its cue words may be out of date."""
        return Answers(self._workspace).reader()


def context_and_pin(workspace: Workspace, index: str, query: str) -> tuple[SearchContext, str | None]:
    """With the concept that the query is pinned to. It takes one request unless something has changed."""
    stamp, pin = stamp_and_pin(workspace.indices, workspace.index(index).name, query)
    context = workspace.cached("search", (index, stamp), lambda: SearchContext(workspace, index))
    return context, context.tree.taxonomy.current(pin.concept) if pin else None
