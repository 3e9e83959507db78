"""The Python API. The command line and the admin UI are thin layers over it.

A workflow is named as `workflows.X`, which imports it when it is first used.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from typing import Any, Self

from elasticsearch import Elasticsearch

from rubricator import engine, workflows
from rubricator.core.documents import Fields
from rubricator.core.dossiers.notes import Reader
from rubricator.core.evaluation.judge import Evaluation, Judge
from rubricator.core.learning.training_set import silent
from rubricator.core.model import Model
from rubricator.core.roles import Role
from rubricator.core.rubric import Rubric
from rubricator.core.settings import Settings, language_options, named_paths
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import listed
from rubricator.errors import UnavailableError
from rubricator.store.connection import Connection, connect
from rubricator.store.transport import waiting
from rubricator.workflows.reading import FilePath, Input, Tally
from rubricator.workflows.workspace import Workspace


class Project:
    """One taxonomy with all that belongs to it. It may be shared between threads.

    Where a method reads `inputs`, they are a file, a folder, or any number of files and records (dictionaries).
    A bad record raises InputError, unless a `Tally` is given to collect the bad ones while the rest go on.
    """

    def __init__(self, client: Elasticsearch, name: str = "default", *, author: str = "") -> None:
        self.name = name
        self.client = client
        self.workspace = Workspace(waiting(client), name, author)

    @classmethod
    def open(
        cls,
        name: str | None = None,
        *,
        url: str | None = None,
        connection: Connection | None = None,
        start_engine: bool = True,
        say: Callable[[str], None] = silent,
    ) -> Self:
        """Connect as told here or by the RUBRICATOR_ variables, and otherwise to the private engine."""
        connection = connection or Connection.from_environment(url=url)
        if connection.url is None:
            private = engine.PrivateEngine(say=say)
            connection = Connection(private.start() if start_engine else private.status().url)
        if connection.url is None:
            raise UnavailableError("no engine is running: give --url, or run `rubricator engine start`")
        return cls(connect(connection), name or os.environ.get("RUBRICATOR_PROJECT") or "default")

    def acting_as(self, author: str, role: Role = "admin") -> Self:
        """The same project, with this name on its changes in the history. Settings and indices need an admin."""
        other = copy(self)
        other.workspace = self.workspace.acting_as(author, role)
        return other

    @property
    def settings(self) -> Settings:
        return self.workspace.settings()

    @property
    def concepts(self) -> workflows.Concepts:
        return workflows.Concepts(self.workspace)

    @property
    def examples(self) -> workflows.EditableExamples:
        return workflows.EditableExamples(self.workspace)

    @property
    def models(self) -> workflows.Models:
        return workflows.Models(self.workspace)

    @property
    def answers(self) -> workflows.Answers:
        return workflows.Answers(self.workspace)

    @property
    def query_pins(self) -> workflows.QueryPins:
        return workflows.QueryPins(self.workspace)

    @property
    def rules(self) -> workflows.Rules:
        return workflows.Rules(self.workspace)

    @property
    def groups(self) -> workflows.Groups:
        return workflows.Groups(self.workspace)

    @property
    def seeds(self) -> workflows.Seeds:
        return workflows.Seeds(self.workspace)

    @property
    def attributes(self) -> workflows.Attributes:
        return workflows.Attributes(self.workspace)

    @property
    def references(self) -> workflows.References:
        return workflows.References(self.workspace)

    @property
    def banned_labels(self) -> workflows.BannedLabels:
        return workflows.BannedLabels(self.workspace)

    @property
    def indices(self) -> workflows.Indices:
        return workflows.Indices(self.workspace)

    @property
    def history(self) -> workflows.History:
        return workflows.History(self.workspace)

    @property
    def accounts(self) -> workflows.Accounts:
        return workflows.Accounts(self.workspace)

    @property
    def access(self) -> workflows.Access:
        return workflows.Access(self.workspace)

    @property
    def jobs(self) -> workflows.Jobs:
        return workflows.Jobs(self.workspace)

    @property
    def releases(self) -> workflows.Releases:
        return workflows.Releases(self.workspace)

    def taxonomy(self, *, published: bool = False) -> Taxonomy:
        """The concepts as editors have them now, or as readers see them."""
        return self.workspace.published_taxonomy() if published else self.workspace.taxonomy()

    def change_settings(self, *, seen: str | None = None, **values: Any) -> None:
        """Set some of the `settings`, by name. They go live with the next model."""
        workflows.change_settings(self.workspace, seen=seen, **values)

    def index_names(self) -> list[str]:
        """The names of the attached indices."""
        return workflows.attached_names(self.workspace)

    def is_published(self) -> bool:
        return self.workspace.models.publication() is not None

    def model(self) -> Model:
        """The published model."""
        return self.workspace.model()

    def preload(self) -> None:
        """Load the concepts and the published model now, so that the first caller need not wait for them."""
        self.workspace.taxonomy()
        self.workspace.model()

    def train(
        self,
        inputs: Input = (),
        *,
        index: str | None = None,
        calibrate: Input = (),
        unlabelled: Input = (),
        encoder: str | os.PathLike[str] | None = None,
        fields: Fields | None = None,
        language: str | None = None,
        language_field: str | None = None,
        learner: str | None = None,
        attribute_learner: str | None = None,
        strategy: str | None = None,
        error_rate: float | None = None,
        max_concepts: int | None = None,
        evidence_fields: str | Sequence[str] | None = None,
        rubric_field: str | None = None,
        replace_examples: bool = False,
        publish: bool = True,
        force: bool = False,
        tally: Tally | None = None,
    ) -> workflows.training.TrainingReport:
        """Add the examples in `inputs` or in an `index`, then train on all there are. Options are remembered.

        A model that is much worse than the published one is kept, and raises WorseModelError, unless by `force`.
        """
        options = {
            "fields": fields or self.workspace.example_fields(None if inputs else index),
            **(language_options(language) if language else {}),
            "language_field": language_field,
            "encoder": encoder and os.fspath(encoder),
            "learner": learner,
            "attribute_learner": attribute_learner,
            "strategy": strategy,
            "error_rate": error_rate,
            "max_concepts": max_concepts,
            "evidence_fields": None if evidence_fields is None else named_paths(evidence_fields),
            "rubric_field": rubric_field,
        }
        return workflows.training.train(
            self.workspace,
            tally or Tally.strict(),
            options={name: value for name, value in options.items() if value not in (None, "")},
            inputs=inputs,
            index=index,
            calibrate=calibrate,
            unlabelled=unlabelled,
            replace_examples=replace_examples,
            publish=publish,
            force=force,
        )

    def classify(
        self,
        inputs: Input,
        *,
        fields: Fields | None = None,
        strategy: str | None = None,
        error_rate: float | None = None,
        explain: bool = False,
        tally: Tally | None = None,
    ) -> Iterator[workflows.Classified]:
        """Each document's rubric under the published model, in order, as they are read. Nothing is written."""
        annotator = workflows.Annotator(self.workspace, strategy=strategy, error_rate=error_rate)
        fields = fields or self.settings.fields
        return workflows.classifying.classify(annotator, inputs, fields, tally or Tally.strict(), explain=explain)

    def classify_text(self, text: str, title: str = "") -> Rubric:
        return next(self.classify([{"title": title, "text": text}], fields=Fields())).rubric

    def evaluate(
        self,
        inputs: Input,
        *,
        model: str | None = None,
        fields: Fields | None = None,
        strategy: str | None = None,
        error_rate: float | None = None,
        compare: bool = False,
        tally: Tally | None = None,
    ) -> Evaluation:
        """Measure the published model, or another, on labelled documents. `compare` measures every strategy."""
        judge = Judge(self.workspace.model(model), strategy, error_rate, compare=compare)
        return workflows.evaluating.evaluate(
            self.workspace, judge, inputs, fields or self.fields(), tally or Tally.strict()
        )

    def ingest(
        self,
        inputs: Input,
        index: str,
        *,
        fields: Fields | None = None,
        overwrite: bool = False,
        also: Iterable[Project] = (),
        tally: Tally | None = None,
    ) -> workflows.ingest.IngestReport:
        """Index documents with their rubric. They are searchable when this returns.

        A record with the id of another program's document is a bad one, unless `overwrite` is set.
        The projects in `also` add their rubrics to the same write, here as for a `worker` and a `proxy`.
        """
        fields = fields or self.indices.fields(index)
        return workflows.ingest.ingest(
            self.workspace, inputs, index, fields, tally or Tally.strict(), overwrite=overwrite, also=_workspaces(also)
        )

    def annotate(
        self, actions: Iterable[workflows.Action], *, index: str | None = None, fields: Fields | None = None
    ) -> Iterator[workflows.Action]:
        """Wrap the actions of `elasticsearch.helpers.bulk` so that whole documents gain a rubric.

        Their indices gain its mapping; name the `index` here if the actions do not.
        """
        return workflows.annotate_actions(self.workspace, workflows.Annotator(self.workspace), actions, fields, index)

    def search(
        self,
        index: str,
        query: str = "",
        *,
        concepts: Iterable[str] = (),
        attributes: Iterable[str] = (),
        size: int = 10,
        offset: int = 0,
        boost: bool = True,
        language: str | None = None,
        also: Iterable[Project] = (),
    ) -> workflows.search.Results:
        """Without the `boost` of the concepts that the query is after, hits are ranked by their words alone.

        The facets' labels are in the `language`, where concepts have one. Those of the projects in `also` are counted
        beside them, and a concept or an attribute of theirs is written as `PROJECT:NAME`.
        """
        own, *others = workflows.search.choices(_workspaces([self, *also]), concepts, attributes)
        return workflows.search.search(
            self.workspace,
            index,
            query,
            concepts=own.concepts,
            attributes=own.attributes,
            size=size,
            offset=offset,
            boost=boost,
            also=others,
            language=language,
        )

    def understand(self, index: str, query: str) -> workflows.UnderstoodQuery:
        """The concepts and the attribute that a query is after, with a boost and a filter for your own search."""
        return workflows.understand(self.workspace, index, query)

    def understand_all(
        self, index: str, inputs: Input, *, tally: Tally | None = None
    ) -> Iterator[workflows.UnderstoodQuery]:
        """Understand each record's "query", in order."""
        return workflows.understand_all(self.workspace, index, inputs, tally or Tally.strict())

    def suggest(
        self, index: str, text: str, *, size: int = 8, language: str | None = None
    ) -> list[workflows.QuerySuggestion]:
        """Concepts and words for what has been typed so far, each with the number of results that it would give."""
        return workflows.suggest(self.workspace, index, text, size, language)

    def ask(self, index: str, question: str, *, size: int = 5, ignore: Collection[str] = ()) -> workflows.Answer:
        """Read a question as a concept and an attribute, and find their documents. `ignore` drops either by name."""
        return workflows.Asker(self.workspace, index).ask(question, size=size, ignore=ignore)

    def ask_all(
        self, index: str, inputs: Input, *, size: int = 5, tally: Tally | None = None
    ) -> Iterator[workflows.Answer]:
        """Answer each record's "question", in order."""
        return workflows.Asker(self.workspace, index).ask_all(inputs, size, tally or Tally.strict())

    def facets(self, concepts: Iterable[str] = (), attributes: Iterable[str] = ()) -> workflows.Facets:
        """Filters and facets for your own `elasticsearch.dsl.Search`: `apply` them to it, and `read` its response."""
        return workflows.Facets(self.workspace.published_tree(), concepts, attributes)

    def review(self, index: str) -> workflows.Review:
        """The labelling loop on an index: the `next` documents of the queue, and the `answer` to those or any other."""
        return workflows.Review(self.workspace, index)

    def judgements(self, index: str | None = None) -> Iterator[dict[str, Any]]:
        """What editors and programs have said of documents, as records that `train` reads."""
        return workflows.exported(self.workspace, index)

    def spot_checks(self, index: str) -> workflows.SpotChecks:
        """The random sample of an index, and the error rate that it shows."""
        return workflows.SpotChecks(self.workspace, index)

    def proposals(self, index: str) -> workflows.ConceptProposals:
        """New concepts for the documents of an index that have no place; without a model, a draft of a taxonomy."""
        return workflows.ConceptProposals(self.workspace, index)

    def worker(
        self, index: str, pace: workflows.Pace | None = None, *, also: Iterable[Project] = ()
    ) -> workflows.Worker:
        """Annotates what other programs write to an index: `run` it, or `catch_up` once."""
        return workflows.Worker(self.workspace, index, pace, _workspaces(also))

    def proxy(
        self,
        indices: Iterable[str],
        fields: Callable[[Fields], Fields] = lambda same: same,
        *,
        also: Iterable[Project] = (),
    ) -> workflows.ProxyServer:
        """Attach the indices, and give a proxy to `run`. `fields` changes those that each is remembered to have."""
        return workflows.ProxyServer.attached(self.workspace, listed(indices), fields, _workspaces(also))

    def reader(self, name: str, teams: Iterable[str] = ()) -> workflows.Desk:
        """One reader's notes, result clusters and dossiers."""
        return workflows.Desk(self.workspace, Reader(name, listed(teams)))

    def fields(self, index: str | None = None) -> Fields:
        """Where the records of an index, or else the examples, keep their parts."""
        return self.workspace.fields(index) if index else self.settings.fields

    def backup(self, path: FilePath) -> dict[str, int]:
        """Write all of the project to one file, and return the number of items of each kind."""
        return workflows.backups.backup(self.workspace, path)

    def restore(self, path: FilePath, *, replace: bool = False) -> dict[str, int]:
        return workflows.backups.restore(self.workspace, path, replace=replace)

    def delete(self) -> None:
        """Delete the project's own indices for good. The indices of your documents are not touched."""
        self.workspace.indices.delete()


def _workspaces(projects: Iterable[Project]) -> list[Workspace]:
    return [project.workspace for project in projects]
