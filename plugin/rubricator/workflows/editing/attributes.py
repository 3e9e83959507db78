"""A project's attributes. They have no list of their own: examples, rules and groups name them."""

from collections import Counter
from dataclasses import dataclass, replace

from rubricator.core.attributes.groups import Seeds, count_seeds
from rubricator.core.taxonomy.attributes import Cues
from rubricator.core.taxonomy.concepts import clean_label, fold_label
from rubricator.core.taxonomy.reshaping import union
from rubricator.errors import NotFoundError
from rubricator.store.kinds import EXAMPLES, GROUPS, JUDGEMENTS, RULES
from rubricator.store.queries import field_is
from rubricator.workflows.editing.renames import attribute_counts, remember_rename
from rubricator.workflows.examples import Examples
from rubricator.workflows.journal import Change, Journal
from rubricator.workflows.questions.answers import CUES, PINS, cues_key, edited
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class AttributeUse:
    name: str
    examples: int
    seeds: int
    rules: int


class Spellings:
    """Letter case and spacing do not tell attributes apart, so a name is spelt as it first was."""

    def __init__(self, names: list[str]) -> None:
        self._names = {fold_label(name): name for name in reversed(names)}

    def __contains__(self, name: str) -> bool:
        return fold_label(name) in self._names

    def spell(self, name: str) -> str:
        return self._names.setdefault(fold_label(name), clean_label(name))

    def find(self, name: str) -> str:
        if name not in self:
            known = ", ".join(sorted(self._names.values())[:20]) or "none"
            raise NotFoundError(f'there is no attribute "{name}": the project has {known}')
        return self._names[fold_label(name)]


class Attributes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def seeds(self) -> Seeds:
        examples = Examples(self._workspace).all()
        return count_seeds(each for each in examples if each.origin != "calibration")

    def spellings(self) -> Spellings:
        return Spellings([name for counts in attribute_counts(self._workspace) for name in counts])

    def names(self) -> list[str]:
        """Those that examples or groups have."""
        listed = self._workspace.collection(GROUPS).tally("attributes")
        return sorted({*Examples(self._workspace).by_attribute(), *listed})

    def all(self) -> list[AttributeUse]:
        """The commonest first."""
        examples, (_, rules, listed) = Examples(self._workspace).by_attribute(), attribute_counts(self._workspace)
        seeds = Counter(name for counts in self.seeds().values() for name in counts)
        names = sorted({*examples, *rules, *listed}, key=lambda name: (-examples.get(name, 0), name))
        return [AttributeUse(name, examples.get(name, 0), seeds[name], rules.get(name, 0)) for name in names]

    def rename(self, name: str, new_name: str) -> str:
        """Rename an attribute wherever it is named. If the new name is taken, the two become one."""
        stored = self._workspace.collection
        with Journal(self._workspace).change("") as change:
            spellings = self.spellings()
            old = spellings.find(name)
            merged = new_name in spellings and fold_label(new_name) != fold_label(old)
            new = clean_label(new_name) if fold_label(new_name) == fold_label(old) else spellings.spell(new_name)
            if new == old:
                return new
            change.summary = f'Renamed the attribute "{old}" to "{new}"'
            named = field_is("attribute", old)
            change.put(EXAMPLES, *(replace(each, attribute=new) for each in stored(EXAMPLES).scan(named)))
            change.put(JUDGEMENTS, *(replace(each, attribute=new) for each in stored(JUDGEMENTS).scan(named)))
            for group in stored(GROUPS).scan(field_is("attributes", old)):
                change.put(GROUPS, replace(group, attributes=union(new if a == old else a for a in group.attributes)))
            rules = (each for each in stored(RULES).scan(field_is("target", old)) if each.kind == "attribute")
            change.move(RULES, ((rule, replace(rule, target=new)) for rule in rules))
            self._rename_in_answers(change, old, new)
            remember_rename(self._workspace, change, old, new, merged=merged)
        return new

    def _rename_in_answers(self, change: Change, old: str, new: str) -> None:
        """Where the two disagree on an answer or a cue word, the attribute that stays has its way."""
        pins = self._workspace.collection(PINS).scan(field_is("attribute", old))
        change.move(PINS, ((pin, replace(pin, attribute=new)) for pin in pins))
        cues = self._workspace.collection(CUES)
        if gone := cues.get(cues_key(old)):
            kept = cues.get(cues_key(new)) or Cues(new)
            change.delete(CUES, cues_key(old))
            change.put(CUES, edited(replace(gone, attribute=new), kept.added, kept.removed))
