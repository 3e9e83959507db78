"""Importing a release of a taxonomy file: a three-way merge of the last release, this one, and editors' changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept, ConceptRecord, Place, format_path
from rubricator.core.taxonomy.importing import Statements
from rubricator.core.taxonomy.reshaping import reshape, union
from rubricator.core.taxonomy.translations import Translation, is_translation, translations, with_translation

Value = tuple[str, ...]
_SINGLE = ("label", "parents", "group", "definition")
_SETS = ("synonyms", "related", "replaces")
_TRANSLATED = "translations"
"""Among the members, it marks an import that recorded translations. Those of release 0.1 did not."""


@dataclass(frozen=True, slots=True)
class Imported:
    """What files have said of a concept: the base of the next merge. It outlives an editor's deleting the concept.

    `values` has what a file last set each single field to, and any editors' values that an export has repeated since.
    `members` has what files added to each list. A translation's parts are fields too, named as in "label@de".
    """

    id: str
    places: tuple[Place, ...] = ()
    values: Mapping[str, tuple[Value, ...]] = field(default_factory=dict)
    members: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Release:
    """`named` has the ids that the records name or lie under.

    `kept` tells of editors' changes to what the file still has as before, and `conflicts` of those to what the file
    has changed too. Both stay as the editors have them.
    """

    taxonomy: Taxonomy
    named: frozenset[str]
    imported: tuple[Imported, ...]
    kept: tuple[str, ...]
    conflicts: tuple[str, ...]


def read_release(
    taxonomy: Taxonomy, records: Iterable[ConceptRecord], earlier: Iterable[Imported] = (), *, overwrite: bool = False
) -> Release:
    """Apply what the records change from the `earlier` imports, or with `overwrite` all that they say.

    A record with an id states that concept's label and parents. One without is found by its path. An empty field
    states nothing.
    """
    bases = {each.id: each for each in earlier}
    file = Statements(taxonomy, records, {key: base.places for key, base in bases.items()})
    return _Merge(taxonomy, file, {} if overwrite else bases).release()


class _Merge:
    def __init__(self, ours: Taxonomy, file: Statements, bases: Mapping[str, Imported]) -> None:
        self._ours, self._file, self._bases = ours, file, bases
        self._gone = {key for key in file.said if key in bases and key not in ours}
        self._concepts = {concept.id: concept for concept in ours}
        self._imported: dict[str, Imported] = {}
        self._kept: list[str] = []
        self._conflicts: list[str] = []
        # Only a whole release that has such lists withdraws from them: a supplement says nothing of what it lacks.
        is_whole = 2 * len(bases.keys() & file.said.keys()) > len(bases)
        self._said = {key: _values(concept) for key, concept in file.said.items()}
        self._withdraws = {name for said in self._said.values() if is_whole for name in said if said[name]}
        self._withdraws.discard("replaces")

    def release(self) -> Release:
        for said in self._file.said.values():
            if said.id in self._gone:
                self._leave_gone(said)
            else:
                self._merge(said)
        self._break_cycles()
        concepts, named = self._concepts, self._file.said.keys() - self._gone
        successors = {old: new for new in sorted(named) for old in concepts[new].replaces if old in concepts}
        successors |= {old: new for old, new in self._file.namesakes().items() if new not in self._gone}
        merged = reshape(self._ours, concepts, {old: new for old, new in successors.items() if old not in named})
        heirs = filter(None, map(merged.current, self._file.said))
        return Release(
            merged,
            frozenset(ancestor for concept_id in heirs for ancestor in merged.lineage(concept_id)),
            tuple(self._imported.values()),
            tuple(sorted(self._kept)),
            tuple(sorted(self._conflicts)),
        )

    def _merge(self, said: Concept) -> None:
        base = self._bases.get(said.id, Imported(said.id))
        ours = self._concepts.get(said.id) or Concept(said.id, said.label, self._standing(said.parents))
        present, stated = _values(ours), self._said[said.id]
        merged = {name: present.get(name, ()) for name in (*stated, *present)}
        values, members = dict(base.values), dict(base.members)
        for name in [name for name in merged if name.partition("@")[0] in _SINGLE]:
            theirs, mine = self._stated(said, name), merged[name]
            # A translation that no file had when the concept was last imported is an editor's.
            unknown = () if "@" in name and _TRANSLATED in base.members else mine
            values[name] = accepted = base.values.get(name, (unknown,))
            if theirs is None:
                continue
            wanted = self._today(name, theirs)
            if wanted == mine:
                values[name] = union(accepted, [theirs])
            elif theirs in accepted:
                self._kept.append(self._told(ours, name, theirs))
            elif mine in (self._today(name, each) for each in accepted):
                values[name], merged[name] = (theirs,), wanted
            else:
                self._conflicts.append(self._told(ours, name, theirs))
        for name in [name for name in merged if name.partition("@")[0] in _SETS]:
            mine, listed, given = merged[name], stated.get(name, ()), base.members.get(name, ())
            added = [each for each in listed if each not in mine and each not in given]
            withdrawn = {each for each in given if each in mine and each not in listed and name in self._withdraws}
            merged[name] = tuple(each for each in union(mine, added) if each not in withdrawn)
            members[name] = tuple(each for each in union(given, added) if each not in withdrawn)
        members[_TRANSLATED] = ()
        self._concepts[said.id] = _with_values(ours, said, merged)
        self._imported[said.id] = Imported(said.id, union(self._file.places[said.id]), values, members)
        if said.id not in self._ours and (lost := self._gone.intersection(said.parents)):
            label = self._file.said[min(lost)].label
            self._conflicts.append(f'{said.label}: the file adds it under "{label}", which was merged or deleted here')

    def _leave_gone(self, said: Concept) -> None:
        base, heir = self._bases[said.id], self._ours.current(said.id)
        fate = f"merged into {format_path(self._ours.labels(heir))}" if heir else "deleted"
        stated = {name: value for name in _SINGLE if (value := self._stated(said, name)) is not None}
        if changed := [name for name, value in stated.items() if value not in base.values.get(name, (value,))]:
            self._conflicts.append(f"{said.label}: {fate} here, while the file changes its {' and '.join(changed)}")
        else:
            self._kept.append(f"{said.label}: {fate} here")

    def _break_cycles(self) -> None:
        """A move of the file's gives way where it would close a cycle with one of the editors'."""
        while cycle := _cycle(self._concepts):
            said = [self._file.said[key] for key in cycle if key in self._file.with_ids and key not in self._gone]
            agreed = [each for each in said if self._standing(each.parents) == self._concepts[each.id].parents]
            moved = [
                e for e in agreed if e.id in self._ours and self._concepts[e.id].parents != self._ours[e.id].parents
            ]
            if not moved or len(agreed) == len(cycle):
                return
            ours, imported = self._ours[moved[0].id], self._imported[moved[0].id]
            self._concepts[ours.id] = replace(self._concepts[ours.id], parents=ours.parents)
            self._imported[ours.id] = replace(imported, values={**imported.values, "parents": (ours.parents,)})
            self._conflicts.append(self._told(ours, "parents", moved[0].parents))

    def _stated(self, said: Concept, name: str) -> Value | None:
        value = self._said[said.id].get(name)
        if name in ("label", "parents"):
            return value if said.id in self._file.with_ids else None
        return value or None

    def _today(self, name: str, value: Value) -> Value:
        return self._standing(value) if name == "parents" else value

    def _standing(self, parents: Value) -> Value:
        """The parents, with its heir, if any, for each that editors have merged or deleted."""
        return union(filter(None, (self._ours.current(each) if each in self._gone else each for each in parents)))

    def _told(self, ours: Concept, name: str, theirs: Value) -> str:
        def shown(value: Value) -> str:
            if name != "parents":
                return f'"{value[0][:80]}"' if value else "none"
            known = (self._concepts.get(each) or self._file.said.get(each) or Concept(each, each) for each in value)
            return " and ".join(f'"{each.label}"' for each in known) or "none"

        what = "parent" if name == "parents" else name.replace("@", " in ")
        return f"{ours.label}: its {what} is {shown(_values(ours).get(name, ()))} here, and {shown(theirs)} in the file"


def _values(concept: Concept) -> dict[str, Value]:
    """The fields that are merged, by name."""
    found = {name: getattr(concept, name) for name in (*_SINGLE, *_SETS)}
    for language, each in translations(concept).items():
        found |= {f"{part}@{language}": getattr(each, part) for part in ("label", "synonyms", "definition")}
    return {name: value if isinstance(value, tuple) else (value,) if value else () for name, value in found.items()}


def _with_values(ours: Concept, said: Concept, values: Mapping[str, Value]) -> Concept:
    """With the file's notes, unless it has none."""
    has_notes = not ours.annotations or not all(map(is_translation, said.annotations))
    changes: dict[str, Any] = {name: values[name] for name in ("parents", *_SETS)}
    changes |= {name: values[name][0] for name in ("label", "group", "definition") if values[name]}
    concept = replace(ours, annotations=(said if has_notes else ours).annotations, **changes)
    present = translations(concept)
    for language in [name.removeprefix("label@") for name in values if name.startswith("label@")]:
        label, synonyms, definition = (values[f"{part}@{language}"] for part in ("label", "synonyms", "definition"))
        if (merged := Translation("".join(label), synonyms, "".join(definition))) != present.get(language):
            concept = with_translation(concept, language, merged)
    return replace(concept, annotations=ours.annotations) if {*concept.annotations} == {*ours.annotations} else concept


def _cycle(concepts: Mapping[str, Concept]) -> list[str]:
    try:
        TopologicalSorter({key: concept.parents for key, concept in concepts.items()}).prepare()
    except CycleError as error:
        return list(error.args[1][1:])
    return []
