"""What a model was trained on, and how that differs from one model to the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields

from rubricator.core.documents import Example, digest
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Group
from rubricator.core.taxonomy.concepts import Concept, format_path

_DIGEST = 8


@dataclass(frozen=True, slots=True)
class Difference:
    """One kind of change, such as "concepts renamed", with a line for each thing that it touches."""

    what: str
    count: int
    items: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A training set, with each example reduced to a digest of its labels, and then one of any values that it has."""

    concepts: tuple[Concept, ...] = ()
    examples: dict[str, str] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    groups: tuple[Group, ...] = ()
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def of(cls, training_set: TrainingSet) -> "Snapshot":
        examples = {each.key: _reduced(each) for each in training_set.examples}
        return cls(
            tuple(training_set.taxonomy),
            examples,
            tuple(training_set.rules),
            tuple(training_set.groups),
            training_set.settings,
        )


def _reduced(example: Example) -> str:
    labels = digest(*example.concepts, example.attribute or "", example.origin)[:_DIGEST]
    return labels + digest(repr(example.values))[:_DIGEST] if example.values else labels


def differences(old: Snapshot, new: Snapshot) -> tuple[Difference, ...]:
    before, after = Taxonomy(old.concepts), Taxonomy(new.concepts)
    shared = [(was, new.examples[key]) for key, was in old.examples.items() if key in new.examples]
    found = [
        *concept_differences(before, after),
        Difference("examples added", len(new.examples) - len(shared)),
        Difference("examples relabelled", sum(was[:_DIGEST] != now[:_DIGEST] for was, now in shared)),
        Difference("examples with changed fields", sum(was[_DIGEST:] != now[_DIGEST:] for was, now in shared)),
        Difference("examples removed", len(old.examples) - len(shared)),
        _listed("rules added", (_describe(rule, after) for rule in set(new.rules) - set(old.rules))),
        _listed("rules removed", (_describe(rule, before) for rule in set(old.rules) - set(new.rules))),
        _listed("groups changed", {group.name for group in set(old.groups) ^ set(new.groups)}),
        _listed("settings changed", _changed_settings(old.settings, new.settings)),
    ]
    return tuple(difference for difference in found if difference.count)


def concept_differences(old: Taxonomy, new: Taxonomy) -> tuple[Difference, ...]:
    found = defaultdict(list)
    for concept in new:
        if concept.id not in old:
            found["added"].append(format_path(new.labels(concept.id)))
    for concept in old:
        was, heir = format_path(old.labels(concept.id)), new.current(concept.id)
        if heir is None:
            found["removed"].append(was)
        elif heir != concept.id:
            found["merged"].append(f"{was} → {format_path(new.labels(heir))}")
        elif concept.label != new[heir].label:
            moved = concept.parents != new[heir].parents
            found["renamed"].append(f"{was} → {format_path(new.labels(heir)) if moved else new[heir].label}")
        elif concept.parents != new[heir].parents:
            found["moved"].append(f"{was} → {format_path(new.labels(heir))}")
        elif concept != new[heir]:
            found["edited"].append(was)
    return tuple(_listed(f"concepts {how}", items) for how, items in found.items())


def _listed(what: str, items: Iterable[str]) -> Difference:
    lines = tuple(sorted(items))
    return Difference(what, len(lines), lines)


def _describe(rule: Rule, taxonomy: Taxonomy) -> str:
    target = format_path(taxonomy.labels(rule.target)) if rule.kind == "concept" else rule.target
    return f"{rule.effect} {target}: {rule.pattern}"


def _changed_settings(old: Settings, new: Settings) -> Iterator[str]:
    for setting in fields(Settings):
        before, after = getattr(old, setting.name), getattr(new, setting.name)
        if before != after:
            name = setting.name.replace("_", " ")
            if isinstance(after, tuple | str):
                before, after = (each if isinstance(each, str) else ", ".join(each) for each in (before, after))
                before, after = before or "none", after or "none"
            yield f"{name} {before} → {after}" if isinstance(after, str | int | float) else name
