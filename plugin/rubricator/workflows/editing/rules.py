"""Writing, trying, importing and exporting rules. They reach documents when the next model is published."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO, get_args

from rubricator.core.editing.rule_suggestions import suggest_rules
from rubricator.core.rules import RuleWeight, Suggestion, check
from rubricator.core.rules.rule import Effect, Rule, TargetKind
from rubricator.core.rules.syntax import fields_named, parse
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import format_path
from rubricator.errors import ConflictError, Hint, InputError, NotFoundError, RubricatorError
from rubricator.formats.records import Rejection
from rubricator.formats.rule_tables import COLUMNS, read_rules
from rubricator.formats.tables import write_table
from rubricator.store.kinds import RULES
from rubricator.workflows.editing.attributes import Attributes, Spellings
from rubricator.workflows.editing.renames import current_names
from rubricator.workflows.editing.rule_trials import RuleTrial, TrialReport
from rubricator.workflows.examples import Examples
from rubricator.workflows.figures import counted
from rubricator.workflows.journal import Journal
from rubricator.workflows.reading import FilePath, Tally
from rubricator.workflows.structured_fields import missing_fields
from rubricator.workflows.training import load_material
from rubricator.workflows.workspace import Workspace

EFFECTS: dict[str, Effect] = {effect: effect for effect in get_args(Effect)}
_NAMED_ROWS = 20


class BadRowsError(InputError):
    """All the rows of a table that cannot be used. The message names the first few."""

    def __init__(self, rejections: Sequence[Rejection]) -> None:
        named = "; ".join(map(str, rejections[:_NAMED_ROWS])) + "; …" * (len(rejections) > _NAMED_ROWS)
        super().__init__(f"{counted(len(rejections), 'row')} cannot be used, so nothing was changed: {named}")
        self.rejections = tuple(rejections)


@dataclass(frozen=True, slots=True)
class ListedRule:
    """`target` is the attribute, or the concept's path. `weight` is None until a model with the rule is published."""

    id: str
    target: str
    rule: Rule
    weight: RuleWeight | None


@dataclass(frozen=True, slots=True)
class RuleCounts:
    """`code_fields` are the fields whose codes a table listed, in place of patterns."""

    added: int
    changed: int
    known: int
    removed: int
    code_fields: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


class Rules:
    """A rule's target is a `concept` (an id, a path or a label) or an `attribute`. `seen` is a `journal.revision`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stored = workspace.collection(RULES)
        self._journal = Journal(workspace)

    def all(self, *, concept: str | None = None, attribute: str | None = None) -> list[ListedRule]:
        taxonomy, rules = self._workspace.taxonomy(), self._current()
        if concept or attribute:
            wanted = self._existing_target(concept, attribute)
            rules = [rule for rule in rules if (rule.kind, rule.target) == wanted]
        weights = self._published_weights() if rules else {}
        listed = (ListedRule(r.id, target_name(r, taxonomy), r, weights.get((r.id, r.effect))) for r in rules)
        return sorted(listed, key=lambda each: (each.rule.kind, each.target.casefold(), each.rule.pattern))

    def get(self, rule_id: str) -> Rule:
        """A rule by its id, or by a start of it that no other has."""
        if rule := rule_id and self._stored.get(rule_id):
            return rule
        found = [rule for rule in self._stored.scan() if rule_id and rule.id.startswith(rule_id)]
        if len(found) != 1:
            fault = "several rules' ids begin with" if found else "no rule has the id"
            raise NotFoundError(f'{fault} "{rule_id}"', Hint("look the rule up", command="rules list"))
        return found[0]

    def draft(
        self,
        pattern: str,
        *,
        concept: str | None = None,
        attribute: str | None = None,
        effect: str = "for",
        comment: str = "",
    ) -> Rule:
        """A checked rule, not yet saved. A wrong pattern raises RuleError, which has the position."""
        spellings = Attributes(self._workspace).spellings()
        return _draft(self._workspace.taxonomy(), spellings, concept, attribute, effect, pattern, comment)

    def add(
        self,
        pattern: str,
        *,
        concept: str | None = None,
        attribute: str | None = None,
        effect: str = "for",
        comment: str = "",
    ) -> Rule:
        """Save a rule, in place of any with the same target and pattern."""
        rule = self.draft(pattern, concept=concept, attribute=attribute, effect=effect, comment=comment)
        return self.save(rule, replacing=rule.id if self._stored.get(rule.id) else None)

    def save(self, rule: Rule, *, replacing: str | None = None, seen: str | None = None) -> Rule:
        """Save a draft or a suggestion, perhaps `replacing` the rule with that id, as it was `seen`."""
        check(rule.pattern)
        with self._journal.change("") as change:
            target = target_name(rule, self._workspace.taxonomy())
            change.expect(RULES, replacing or rule.id, seen)
            if rule.id != replacing and self._stored.get(rule.id) not in (None, rule):
                raise ConflictError(f'"{target}" has another rule with this pattern: edit that one instead')
            change.summary = f'{"Changed" if replacing else "Added"} a rule on "{target}": {rule.pattern[:100]}'
            change.delete(RULES, replacing or rule.id)
            change.put(RULES, rule)
        return rule

    def remove(self, rule_id: str, *, seen: str | None = None) -> Rule:
        with self._journal.change("") as change:
            rule = self.get(rule_id)
            change.expect(RULES, rule.id, seen)
            change.summary = f"Removed the rule {rule.pattern[:100]}"
            change.delete(RULES, rule.id)
        return rule

    def trial(
        self,
        rule: Rule,
        *,
        replacing: str | None = None,
        index: str | None = None,
        thorough: bool = False,
        shown: int = 10,
        offset: int = 0,
    ) -> TrialReport:
        """What a rule matches, and would change, among the examples or in an index. Nothing is saved.

        `replacing` is the id of the rule that it is an edit of. A `thorough` trial trains a model with the rule, and
        reads the whole index. `shown` and `offset` choose a page of the documents that would change.
        """
        return RuleTrial(self._workspace, rule, replacing, index, thorough).run(shown, offset)

    def suggest(self, *, concept: str | None = None, attribute: str | None = None, limit: int = 20) -> list[Suggestion]:
        """Rules for one target, or for all. This trains a model, so it takes about as long as `train`."""
        searches: dict[TargetKind, list[str]] = {"concept": [], "attribute": []}
        if concept or attribute:
            kind, target = self._existing_target(concept, attribute)
            searches = {kind: [target]}
        material, analyzer = load_material(self._workspace), self._workspace.analyzer()
        found = [each for kind in searches for each in suggest_rules(material, analyzer, kind, searches[kind], limit)]
        return sorted(found, key=lambda each: -each.gain)[:limit]

    def open_suggestions(self, concept: str | None = None) -> list[Suggestion]:
        """Those not yet accepted. Finding them is slow, so it waits for other examples or concepts."""
        version = concept, Examples(self._workspace).stamp(), self._workspace.settings()
        found = self._workspace.cached("suggested rules", version, lambda: self.suggest(concept=concept, limit=30))
        accepted = self._stored.get_many([each.rule.id for each in found])
        return [each for each in found if each.rule.id not in accepted]

    def import_file(
        self, path: FilePath, *, replace: bool = False, field: str | None = None, tally: Tally | None = None
    ) -> RuleCounts:
        """Add the rules of a table. With `replace`, the others are removed, unless a row is bad.

        A table may list the codes of a `field` instead of patterns. A code's earlier rules then give way to its new.
        Without a `tally` to take them, bad rows raise a BadRowsError that has them all, and nothing is changed.
        """
        bad: list[Rejection] = []
        tally = tally or Tally(bad.append)
        read = list(self._read(path, field, tally))
        rules = {rule.id: rule for rule, _ in read}
        codes = {(rule.kind, parse(rule.pattern)) for rule, held_in in read if held_in}
        if bad:
            raise BadRowsError(bad)
        if replace and (tally.rejected or not rules):
            raise InputError("rules are replaced only from a table with rules and no bad row, so nothing was changed")
        with self._journal.change(f"Imported {len(rules):,} rules") as change:
            old = {rule.id: rule for rule in self._stored.scan()}
            unlisted = (rule for rule in old.values() if rule.id not in rules)
            removed = [rule.id for rule in unlisted if replace or (codes and (rule.kind, parse(rule.pattern)) in codes)]
            change.put(RULES, *rules.values())
            change.delete(RULES, *removed)
        added, known = len(rules.keys() - old.keys()), len(rules.items() & old.items())
        code_fields = tuple(sorted({held_in for _, held_in in read if held_in}))
        return RuleCounts(
            added, len(rules) - added - known, known, len(removed), code_fields, self.notices(*rules.values())
        )

    def notices(self, *rules: Rule) -> tuple[str, ...]:
        """About the fields that these rules name and that the project's indices lack."""
        return missing_fields(self._workspace, fields_named(rules))

    def export(self, stream: BinaryIO, form: str = "csv") -> None:
        taxonomy = self._workspace.taxonomy()
        rows = []
        for rule in self._current():
            targets = (_findable(rule.target, taxonomy), "") if rule.kind == "concept" else ("", rule.target)
            rows.append((*targets, rule.effect, rule.pattern, rule.comment))
        write_table(stream, COLUMNS, sorted(rows), form)

    def _read(self, path: FilePath, field: str | None, tally: Tally) -> Iterable[tuple[Rule, str | None]]:
        taxonomy, spellings = self._workspace.taxonomy(), Attributes(self._workspace).spellings()
        current = current_names(self._workspace)
        for row in read_rules(path, field):
            tally.read += 1
            if isinstance(row, Rejection):
                tally.reject(row)
                continue
            try:
                cells = row.concept, current(row.attribute), row.effect, row.pattern, row.comment
                yield _draft(taxonomy, spellings, *cells), row.field
            except RubricatorError as error:
                tally.reject(Rejection(row.location, error.plain))

    def _current(self) -> list[Rule]:
        taxonomy = self._workspace.taxonomy()
        return [rule for rule in self._stored.scan() if rule.kind == "attribute" or rule.target in taxonomy]

    def _existing_target(self, concept: str | None, attribute: str | None) -> tuple[TargetKind, str]:
        _check_one_target(concept, attribute)
        if concept:
            return "concept", self._workspace.taxonomy().find(concept).id
        return "attribute", Attributes(self._workspace).spellings().find(attribute or "")

    def _published_weights(self) -> dict[tuple[str, Effect], RuleWeight]:
        if not self._workspace.models.publication():
            return {}
        model = self._workspace.model()
        weights = (*model.filer.hybrid.weights, *model.attributes.hybrid.weights)
        return {(weight.rule.id, weight.rule.effect): weight for weight in weights}


def target_name(rule: Rule, taxonomy: Taxonomy) -> str:
    return format_path(taxonomy.labels(rule.target)) if rule.kind == "concept" else rule.target


def _findable(concept: str, taxonomy: Taxonomy) -> str:
    """A concept's path, or its id where the path would be read as another concept or as several."""
    path = format_path(taxonomy.labels(concept))
    try:
        return path if taxonomy.find(path).id == concept else concept
    except RubricatorError:
        return concept


def _check_one_target(concept: str | None, attribute: str | None) -> None:
    if bool(concept) == bool(attribute):
        raise InputError("a rule has one target: name either a concept or an attribute")


def _draft(
    taxonomy: Taxonomy,
    spellings: Spellings,
    concept: str | None,
    attribute: str | None,
    effect: str,
    pattern: str,
    comment: str,
) -> Rule:
    _check_one_target(concept, attribute)
    if (known := EFFECTS.get(effect.lower() or "for")) is None:
        raise InputError(f'"{effect}" is no effect: choose one of {", ".join(EFFECTS)}')
    check(pattern)
    if concept:
        return Rule("concept", taxonomy.find(concept).id, pattern.strip(), known, comment.strip())
    return Rule("attribute", spellings.spell(attribute or ""), pattern.strip(), known, comment.strip())
