import sys

import click
import msgspec

from rubricator.cli.options import FILE, force_option, json_option, open_project
from rubricator.cli.output import show, show_differences, show_json, show_table, tell


@click.group()
def models() -> None:
    """List the kept models, publish one, move one to another project, or look inside.

    \b
    Examples:
      rubricator models list
      rubricator models rollback
      rubricator models terms Dishwashers
      rubricator models export help.model
      rubricator models import help.model --no-publish
    """


@models.command("list")
@json_option
def list_models(as_json: bool) -> None:
    """List the models that are kept, the newest first."""
    listed = open_project().models.all()
    if as_json:
        show_json([msgspec.to_builtins(each.info) | {"published": each.published} for each in listed])
        return
    rows = (
        (
            each.info.id + " (published)" * each.published + " (imported)" * bool(each.info.imported_from),
            f"{each.info.trained:%Y-%m-%d %H:%M} UTC",
            each.info.settings.learner,
            each.info.settings.strategy,
            f"{each.info.settings.error_rate:.1%}",
            f"{each.info.concepts:,}",
            f"{each.info.examples:,}",
        )
        for each in listed
    )
    show_table(("model", "trained", "learner", "strategy", "error rate", "concepts", "examples"), rows, left=4)


@models.command()
@click.argument("model")
@force_option
def publish(model: str, force: bool) -> None:
    """Publish a kept model: one trained with --no-publish, or an earlier one to restore it."""
    open_project().models.publish(model, force=force)
    show(f"Published the model {model}.")


@models.command()
def rollback() -> None:
    """Publish again the model that was published before this one."""
    show(f"Published the model {open_project().models.roll_back()}.")


@models.command("export")
@click.argument("file", type=FILE)
@click.option("--model", metavar="ID", help="A kept model to export instead of the published one.")
@json_option
def export_model(file: str, model: str | None, as_json: bool) -> None:
    """Write one model to a file, with its encoder: for another project, or to classify with no engine.

    The file quotes no example, but holds their words, their vectors and their values in the fields of evidence.
    """
    if file == "-" and (as_json or sys.stdout.isatty()):
        raise click.UsageError("Standard output cannot take the model here: name a file.")
    exported = open_project().models.export(file, model)
    if as_json:
        show_json({"model": exported, "file": file})
    elif file != "-":
        show(f"Wrote the model {exported} to {file}.")


@models.command("import")
@click.argument("file", type=FILE)
@click.option("--publish/--no-publish", default=True, help="Whether the model goes live.")
@force_option
@json_option
def import_model(file: str, publish: bool, force: bool, as_json: bool) -> None:
    """Keep and publish the model of a file. Concepts, settings, corrections and users stay as they are."""
    report = open_project().models.import_file(file, publish=publish, force=force)
    for problem in report.drift:
        tell(f"{problem}.")
    if report.concepts:
        counts = ", ".join(f"{each.count:,} {each.what.removeprefix('concepts ')}" for each in report.concepts)
        tell(f"Its concepts differ from the editors' here ({counts}); `rubricator concepts import` updates those.")
    if report.settings:
        tell(f"The project keeps its settings. The model was trained with others: {', '.join(report.settings)}.")
    if as_json:
        show_json(report)
        return
    if report.changes:
        show("Changes that go live:" if report.published else "Changes that would go live:")
        show_differences(report.changes, most=3)
    if report.published:
        show(f"Published the model {report.model}.")
    else:
        show(f"Stored the model {report.model}; `rubricator models publish {report.model}` makes it live.")


@models.command()
@click.argument("concept")
@json_option
def terms(concept: str, as_json: bool) -> None:
    """Show the top terms of a concept's centroid in the published model."""
    top = open_project().models.top_terms(concept)
    if as_json:
        show_json(top)
    else:
        show_table(("term", "weight"), ((each.term, f"{each.weight:.3f}") for each in top))
