from dataclasses import replace
from functools import partial
from typing import BinaryIO

import click
from rich.text import Text

from rubricator.cli.options import FILE, Command, export_format, json_option, open_project
from rubricator.cli.output import console, printable, progress_bar, show, show_json, show_table, tell
from rubricator.cli.running import finish, reading
from rubricator.core.rules import Sighting
from rubricator.formats.tables import TABLE_FORMATS
from rubricator.workflows.editing.rule_trials import TrialReport
from rubricator.workflows.editing.rules import EFFECTS, ListedRule, target_name
from rubricator.workflows.figures import counted, percent

_SHORT_ID = 8

effect_option = click.option(
    "--effect", type=click.Choice(list(EFFECTS)), default="for", show_default=True, help="What a match says."
)


def target_options(command: Command) -> Command:
    command = click.option("--attribute", metavar="A", help="The target, if it is an attribute.")(command)
    return click.option("--concept", metavar="C", help="The target, if it is a concept: an id, path or label.")(command)


@click.group()
def rules() -> None:
    """Write, try and import patterns that speak for or against a concept or attribute.

    Changes go live with the next `train`.

    \b
    Examples:
      rubricator rules try '"error code" OR /E[0-9]{2}/' --attribute troubleshooting
      rubricator rules add 'title:dishwash*' --concept Dishwashers --effect always
      rubricator rules add 'brand:acme AND price:[0 TO 10]' --concept Accessories
      rubricator rules import codes.csv --field supplier.code
      rubricator rules suggest
    """


@rules.command()
@click.argument("pattern")
@target_options
@effect_option
@click.option("--comment", default="", metavar="TEXT", help="Why the rule is there.")
@json_option
def add(pattern: str, concept: str | None, attribute: str | None, effect: str, comment: str, as_json: bool) -> None:
    """Save a rule. One with the same target and pattern is replaced."""
    desk = open_project().rules
    rule = desk.add(pattern, concept=concept, attribute=attribute, effect=effect, comment=comment)
    for notice in desk.notices(rule):
        tell(notice)
    if as_json:
        show_json({"id": rule.id, "rule": rule})
    else:
        show(f"Saved as {rule.id[:_SHORT_ID]}; it goes live with the next `rubricator train`.")


@rules.command("list")
@target_options
@json_option
def list_rules(concept: str | None, attribute: str | None, as_json: bool) -> None:
    """Show the rules, with the weight that each earned in the published model and its errors on the examples."""
    listed = open_project().rules.all(concept=concept, attribute=attribute)
    if as_json:
        show_json(listed)
    elif listed:
        headers = ("id", "kind", "target", "effect", "pattern", "α", "β", "matched", "wrong")
        show_table(headers, map(_row, listed), left=5)
    else:
        show("There are no rules: `rubricator rules suggest` finds some.")


def _row(listed: ListedRule) -> tuple[object, ...]:
    rule, weight = listed.rule, listed.weight
    start = listed.id[:_SHORT_ID], rule.kind, listed.target, rule.effect, rule.pattern
    if weight is None:
        return *start, "", "not live", "", ""
    weights = (f"{weight.alpha:.2f}", f"{weight.beta:.2f}") if rule.effect in ("for", "against") else ("–", "–")
    return *start, *weights, weight.matched, weight.wrong


@rules.command()
@click.argument("rule_id", metavar="ID")
def remove(rule_id: str) -> None:
    """Remove a rule."""
    show(f"Removed {open_project().rules.remove(rule_id).pattern}; `rubricator history` can undo it.")


@rules.command("try")
@click.argument("pattern")
@target_options
@effect_option
@click.option("--index", metavar="NAME", help="Show what it would change in this index, not among the examples.")
@click.option("--size", type=click.IntRange(0, 100), default=5, show_default=True, help="How many documents to show.")
@click.option("--replacing", metavar="ID", help="Try it in place of this saved rule.")
@click.option("--all", "thorough", is_flag=True, help="Train with it, read every document, and list all that change.")
@json_option
def try_rule(
    pattern: str, index: str | None, size: int, replacing: str | None, thorough: bool, as_json: bool, **target: str
) -> None:
    """Show what a rule matches, how precise it is, and what it would change. Nothing is saved."""
    desk = open_project().rules
    rule, replacing = desk.draft(pattern, **target), replacing and desk.get(replacing).id
    trial = partial(desk.trial, rule, replacing=replacing, index=index, thorough=thorough)
    with progress_bar("Trying the rule"):
        report = trial(shown=size)
        if thorough and (changed := report.impact.changed):
            report = replace(report, impact=replace(report.impact, moves=trial(shown=changed).impact.moves))
    for notice in report.notices:
        tell(notice)
    if as_json:
        show_json(report)
    else:
        _show_trial(report, index)


def _show_trial(report: TrialReport, index: str | None) -> None:
    trial, impact = report.examples, report.impact
    figures = f"precision {percent(trial.precision)}, recall {percent(trial.recall)}"
    show(f"It matches {trial.matched:,} of {counted(trial.examples, 'example')}: {figures}.")
    if trial.weight.rule.effect in ("for", "against") and not trial.weight.beta:
        show("It is wrong too often to be trusted: it gets a weight only if training shows that it helps.")
    if index:
        show(f'In "{index}" it matches {impact.matched:,} of {counted(impact.read, "document")}.')
    for each in impact.sightings:
        _show_sighting(each, "wrong" if each.right is False else "")
    if impact.changed is None:
        show("To see what it would change, `rubricator train` first.")
        return
    among = "" if impact.complete else f" among the first {impact.read:,}"
    changed = counted(impact.changed, "document" if index else "example")
    show(f"It would change the concept or attribute of {changed}{among}.")
    for move in impact.moves:
        _show_sighting(move.document, f"{move.before or 'none'} → {move.after or 'none'}")
    if impact.changed > len(impact.moves):
        show(f"  … and {impact.changed - len(impact.moves):,} more, which --all lists.")
    if impact.retrained:
        others = f"{impact.others_changed:,} of {impact.others_read:,}"
        show(f"Retraining, with any other unpublished changes, also changes {others} that the rule does not match.")
    else:
        show("That is an estimate from the published model, since training sets the threshold anew: --all trains.")


def _show_sighting(found: Sighting, remark: str) -> None:
    show(f"  {found.id}  {found.title}" + (f"  ({remark})" if remark else ""))
    pieces = ((printable(text), "reverse" if marked else "") for text, marked in found.excerpt.pieces())
    console().print(Text.assemble("    ", *pieces))


@rules.command()
@target_options
@click.option("--size", type=click.IntRange(1), default=20, show_default=True, help="How many to show.")
@json_option
def suggest(concept: str | None, attribute: str | None, size: int, as_json: bool) -> None:
    """Mine the examples for phrases that help where the model errs. Accept one with `rules add`."""
    project = open_project()
    with progress_bar("Mining the examples"):
        found = project.rules.suggest(concept=concept, attribute=attribute, limit=size)
    if as_json:
        show_json(found)
    elif found:
        taxonomy = project.concepts.taxonomy()
        rows = (
            (
                s.rule.kind,
                target_name(s.rule, taxonomy),
                s.rule.pattern,
                f"{s.gain:.1f}",
                s.matched,
                percent(s.precision),
            )
            for s in found
        )
        show_table(("kind", "target", "pattern", "gain", "matched", "precision"), rows, left=3)
    else:
        show("No phrase improves on the model for held-out examples.")


@rules.command("import")
@click.argument("file", type=FILE)
@click.option("--replace", is_flag=True, help="Remove the rules that the table lacks.")
@click.option("--field", metavar="PATH", help="The field whose codes the table lists; else their column's heading.")
@json_option
def import_rules(file: str, replace: bool, field: str | None, as_json: bool) -> None:
    """Read a table with the columns concept, attribute, effect, pattern and comment, or one of codes and concepts."""
    with reading("Importing") as tally:
        counts = open_project().rules.import_file(file, replace=replace, field=field, tally=tally)
    for path in counts.code_fields:
        tell(f'The table was read as codes of the field "{path}".')
    for notice in counts.notices:
        tell(notice)
    if as_json:
        show_json(counts)
    else:
        show(f"{counts.added:,} added, {counts.changed:,} changed, {counts.known:,} known, {counts.removed:,} removed.")
    finish(tally)


@rules.command()
@click.option("--format", "form", type=click.Choice(list(TABLE_FORMATS)), help="By the file's ending, or else csv.")
@click.option("--output", type=click.File("wb", atomic=True), default="-", help="A file to write instead of printing.")
def export(form: str | None, output: BinaryIO) -> None:
    """Print the rules as the table that `rules import` reads."""
    open_project().rules.export(output, export_format(form, output, TABLE_FORMATS, "csv"))
