import click
import msgspec

from rubricator.cli.options import force_option, json_option, open_project
from rubricator.cli.output import show, show_json, show_table


@click.group()
def models() -> None:
    """List the kept models, publish one, or look inside.

    \b
    Examples:
      rubricator models list
      rubricator models rollback
      rubricator models terms Dishwashers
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
            each.info.id + " (published)" * each.published,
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
