"""Format 1 to 2: what taxonomy files said of each concept is read from the history, as the base of the next import."""

import re

from rubricator.store.migration.history import Stored, edits_of, entries

KINDS = ("history", "edits", "imports")
_IMPORT = re.compile(r"(Undid: Undid: )*Imported [\d,]+ concept records")


def to_imports(stored: Stored) -> None:
    imports = stored["imports"]
    for entry in entries(stored):
        for edit in (
            edits_of(stored, entry["id"]) if _IMPORT.fullmatch(entry["summary"]) and not entry["undone"] else ()
        ):
            if edit["kind"] != "concepts":
                continue
            key, before, after = edit["key"], edit["before"] or {}, edit["after"]
            base = imports.pop(key, {"id": key, "values": {}, "members": {}})
            if after is None:
                continue
            for name in ("label", "parents", "group"):
                if name not in base["values"] or after[name] != before.get(name):
                    base["values"][name] = [after[name] if name == "parents" else [after[name]] if after[name] else []]
            for name in ("synonyms", "related", "replaces"):
                added = [each for each in after[name] if each not in before.get(name, ())]
                base["members"][name] = [*base["members"].get(name, ()), *added]
            (label,), parents = base["values"]["label"][0], base["values"]["parents"][0]
            imports[key] = base | {"places": [{"parent": parent, "label": label} for parent in parents or [None]]}
