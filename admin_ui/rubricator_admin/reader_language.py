"""The language in which the search pages show concepts: the reader's choice, or else their browser's."""

from flask import g, request, session

from rubricator.core import rubric
from rubricator.core.text.languages import language_named, own_name
from rubricator.workflows.translating import Labels
from rubricator_admin.access import project, workspace


def choices() -> list[tuple[str, str]]:
    """Each language's code and own name. A project of one language offers none."""
    if "languages" not in g:
        settings = project().settings
        g.languages = [(code, own_name(code)) for code in settings.languages if settings.other_languages]
    return list(g.languages)


def labels() -> Labels:
    """A choice in the address, as in `?language=de`, is kept for the visit."""
    if "labels" not in g:
        codes = [code for code, _ in choices()]
        if (asked := language_named(request.args.get("language", ""))) in codes:
            session["language"] = asked
        accepted = (language_named(tag) for tag, quality in request.accept_languages if quality)
        wanted = (session.get("language"), *accepted, *codes)
        g.labels = Labels(workspace(), next((code for code in wanted if code in codes), None))
    found: Labels = g.labels
    return found


def label_paths(filed: rubric.Rubric) -> list[str]:
    """Editors' pages keep to the concepts' own labels."""
    return labels().paths(filed) if request.blueprint == "search" and choices() else list(rubric.label_paths(filed))
