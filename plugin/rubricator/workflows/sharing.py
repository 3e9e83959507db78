"""Several projects on one index, each with its own field."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rubricator.core.documents import Fields
from rubricator.core.rubric import RubricField
from rubricator.errors import ConflictError, InputError
from rubricator.store import claims
from rubricator.store.mappings import ANOTHER_FIELD
from rubricator.store.targets import Target
from rubricator.workflows.workspace import Workspace


def together(first: Workspace, others: Iterable[Workspace]) -> list[Workspace]:
    """The projects that one process is to serve, each once. Two that name the same field are refused."""
    workspaces = list({each.indices.project: each for each in (first, *others)}.values())
    if len(workspaces) > 1:
        check_apart((each.indices.project, each.rubric_field()) for each in workspaces)
    return workspaces


def check_apart(fields: Iterable[tuple[str, RubricField]]) -> None:
    """For pairs of a project's name and its field."""
    holders: dict[RubricField, str] = {}
    for project, field in fields:
        if (holder := holders.setdefault(field, project)) != project:
            problem = f'the projects "{holder}" and "{project}" both keep their rubrics in the field "{field.name}"'
            raise ConflictError(problem, ANOTHER_FIELD)


def by_project(names: Iterable[str], projects: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Concepts or attributes by whose they are. They are the first project's, unless written as `PROJECT:NAME`."""
    found: dict[str, tuple[str, ...]] = dict.fromkeys(projects, ())
    for name in names:
        project, colon, own = name.partition(":")
        if colon and project in found and len(found) > 1:
            found[project] += (own.strip(),)
        else:
            found[projects[0]] += (name,)
    return found


def check_fits(workspace: Workspace, target: Target, field: RubricField, fields: Fields) -> None:
    """Refuse an index where the project's field is taken, or where it would read a rubric as text."""
    field.check_unread(fields.paths)
    claims.check_available(workspace.indices, target, field)
    for name, claim in claims.claims_on(target).items():
        if read := next(filter(RubricField(name).holds, fields.text_paths), None):
            raise InputError(f'"{read}" holds the rubrics of the project "{claim.project}", which are not read as text')


def with_own_labels(workspace: Workspace, fields: Fields) -> Fields:
    """Another project's way to read an index, but for the fields with labels: those are of another taxonomy."""
    own = workspace.settings().fields
    return replace(fields, categories=own.categories, attribute=own.attribute)
