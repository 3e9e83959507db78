from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from rubricator.core.paging import Page
from rubricator.core.rules import RuleWeight, Suggestion
from rubricator.core.rules.rule import Effect, Rule, TargetKind
from rubricator.workflows.editing.rule_trials import TrialReport
from rubricator.workflows.journal import revision
from rubricator_admin.access import project
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import ConceptName, Given, Name, Paged, Revision, Seen, Text, shown, whole

routes = Resource("Rules", "Patterns that speak for or against a concept or an attribute.")


class RuleTarget(Given, kw_only=True):
    concept: ConceptName | None = None
    attribute: Name | None = None


class RuleOptions(Paged, kw_only=True):
    concept: ConceptName | None = None
    attribute: Name | None = None


class NewRule(RuleTarget, kw_only=True):
    """Its target is either a `concept` or an `attribute`."""

    pattern: Text
    effect: Effect = "for"
    comment: Text = ""

    def draft(self) -> Rule:
        return project().rules.draft(
            self.pattern, concept=self.concept, attribute=self.attribute, effect=self.effect, comment=self.comment
        )


class ChangedRule(NewRule, kw_only=True):
    revision: Revision


class TriedRule(NewRule, kw_only=True):
    """Without an `index`, the impact is that on the examples.

    `replacing` is the id of the rule that it edits. A `thorough` trial trains a model and reads the whole index.
    """

    index: Name | None = None
    replacing: Name | None = None
    thorough: bool = False
    offset: Annotated[int, Meta(ge=0)] = 0
    shown: Annotated[int, Meta(ge=0, le=100)] = 10


class WantedRules(RuleTarget, kw_only=True):
    size: Annotated[int, Meta(ge=1, le=100)] = 20


@dataclass(frozen=True, slots=True)
class ShownRule:
    """`target` is a concept's id or an attribute. `id` changes with the target and the pattern."""

    id: str
    kind: TargetKind
    target: str
    pattern: str
    effect: Effect
    comment: str
    revision: str


@dataclass(frozen=True, slots=True)
class WeightedRule(ShownRule):
    """`weight` is null until a model with the rule is published."""

    weight: RuleWeight | None


@routes.get("/rules", "editor")
def list_rules(query: RuleOptions) -> Page[WeightedRule]:
    """All rules, or those of one target."""
    found = project().rules.all(concept=query.concept, attribute=query.attribute)
    return query.cut([shown(WeightedRule, e.rule, revision=revision(e.rule), weight=e.weight) for e in found])


@routes.post("/rules", "editor", status=201)
def add_rule(body: NewRule) -> ShownRule:
    """Add a rule.

    If its target already has a rule with this pattern, you get 409.
    """
    return _shown(project().rules.save(body.draft(), seen=revision(None)))


@routes.get("/rules/<rule>", "editor")
def get_rule(rule: str) -> ShownRule:
    """One rule."""
    return _shown(project().rules.get(rule))


@routes.put("/rules/<rule>", "editor")
def replace_rule(rule: str, body: ChangedRule) -> ShownRule:
    """Replace a rule."""
    rules = project().rules
    return _shown(rules.save(body.draft(), replacing=rules.get(rule).id, seen=body.revision))


@routes.delete("/rules/<rule>", "editor")
def remove_rule(rule: str, query: Seen) -> None:
    """Remove a rule."""
    project().rules.remove(rule, seen=query.revision)


@routes.post("/rule-trials", "editor")
def try_rule(body: TriedRule) -> TrialReport:
    """What a rule would match and change, without saving it."""
    rules = project().rules
    replacing = body.replacing and rules.get(body.replacing).id
    return rules.trial(
        body.draft(),
        replacing=replacing,
        index=body.index,
        thorough=body.thorough,
        shown=body.shown,
        offset=body.offset,
    )


@routes.post("/rule-suggestions", "editor")
def suggest_rules(body: WantedRules) -> Page[Suggestion]:
    """Suggest rules for one target, or for all.

    This takes about as long as training.
    """
    return whole(project().rules.suggest(concept=body.concept, attribute=body.attribute, limit=body.size))


def _shown(rule: Rule) -> ShownRule:
    return shown(ShownRule, rule, revision=revision(rule))
