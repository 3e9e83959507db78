"""Format 1 to 2: corrections, spot checks and editors' examples become one judgement a document, in the history too."""

from collections import defaultdict
from collections.abc import Iterable

from rubricator.core.documents import digest
from rubricator.store.migration.history import Stored, edits_of, entries, with_edits
from rubricator.store.scrolling import Json

_SOURCES = ("corrections", "checks", "examples")
KINDS = (*_SOURCES, "judgements", "history", "edits")
_LONG_AGO = "1970-01-01T00:00:00Z"

Records = dict[tuple[str, str], Json]
"""Items by their kind and key."""


def to_judgements(stored: Stored) -> None:
    converter = _Converter(stored)
    texts: dict[str, Records] = defaultdict(dict)
    for kind in _SOURCES:
        for key, item in stored[kind].items():
            texts[_fingerprint(item)][kind, key] = item
        stored[kind] = {}
    for records in texts.values():
        for (kind, key), item in converter.convert(records).items():
            stored[kind][key] = item
    for entry in reversed(entries(stored)):
        _rewind(stored, entry["id"], texts, converter)


def _rewind(stored: Stored, entry: str, texts: dict[str, Records], converter: "_Converter") -> None:
    """Take `texts` back to before a change, and store that change as what it did to the converted records."""
    edits = edits_of(stored, entry)
    if not (own := [edit for edit in edits if edit["kind"] in _SOURCES]):
        return
    touched = sorted({_fingerprint(item) for edit in own for item in (edit["before"], edit["after"]) if item})
    states = {}
    for side in ("after", "before"):
        for edit in own:
            name = edit["kind"], edit["key"]
            for item in filter(None, (edit["before"], edit["after"])):
                texts[_fingerprint(item)].pop(name, None)
            if edit[side]:
                texts[_fingerprint(edit[side])][name] = edit[side]
        states[side] = {name: item for text in touched for name, item in converter.convert(texts[text]).items()}
    before, after = states["before"], states["after"]
    converted = [
        {"kind": kind, "key": key, "before": before.get((kind, key)), "after": after.get((kind, key))}
        for kind, key in sorted(before.keys() | after.keys())
        if before.get((kind, key)) != after.get((kind, key))
    ]
    with_edits(stored, entry, [edit for edit in edits if edit["kind"] not in _SOURCES] + converted)


class _Converter:
    """Where the records of a document disagreed, the editor's last word wins."""

    def __init__(self, stored: Stored) -> None:
        history = entries(stored)
        self._recalibrations = [e["at"] for e in history if e["summary"].startswith("Held out ") and not e["undone"]]
        self._once_set = {
            (edit["before"]["id"], edit["before"]["attribute"])
            for entry in history
            for edit in edits_of(stored, entry["id"])
            if edit["kind"] == "corrections" and edit["before"] and edit["after"] and not edit["after"]["attribute"]
        }

    def convert(self, records: Records) -> Records:
        """The examples and judgements for the records of one text."""
        converted: Records = {}
        by_id: dict[str, Json] = defaultdict(dict)
        for (kind, key), item in sorted(records.items(), key=lambda record: (record[1].get("at", ""), record[0])):
            if kind == "examples" and item["origin"] in ("data", "calibration"):
                converted[kind, key] = item
            else:
                by_id[item["id"]][kind] = item
        for name, parts in list(by_id.items()):
            # An example that was read without an id is named by its text, and its document by the index.
            others = [each for each in by_id.values() if "examples" not in each]
            if others and parts.keys() == {"examples"} and name == _fingerprint(parts["examples"]):
                others[0] |= by_id.pop(name)
        for name, parts in by_id.items():
            judgement, given = self._judgement(name, *(parts.get(kind, {}) for kind in _SOURCES))
            converted["judgements", digest(name, judgement["fingerprint"])] = judgement
            if given:
                converted["examples", digest(given["id"], given["title"], given["text"])] = given
        return converted

    def _judgement(self, name: str, correction: Json, check: Json, example: Json) -> tuple[Json, Json | None]:
        """The judgement, and what of the example a file gave."""
        origin, said, text = example.get("origin"), correction or check, example or check
        if not check["reviewed"] if check else origin == "spot-check":
            chosen = "random"
        else:
            chosen = "seed" if origin == "seed" and not said else "hand"
        from_file = bool(example) and (bool(example["read_from"]) or example["id"] != name)
        taught = None if chosen == "seed" and from_file else example.get("concepts")
        concepts = _first([correction.get("concepts"), check.get("concepts"), taught])

        attribute = example["attribute"] if example else correction.get("attribute")
        left_to_model = bool(correction and attribute and not correction["attribute"])
        withdrawn = (name, attribute) in self._once_set and left_to_model
        withdrawn |= not attribute and (bool(correction.get("attribute")) or origin == "seed")
        # An attribute that Review never set came with the example, so it goes on teaching without overruling.
        given_attribute = attribute if left_to_model and not withdrawn and chosen != "random" else None
        judgement = {
            "id": name,
            "fingerprint": _fingerprint(text or correction),
            "title": text.get("title", ""),
            "text": text.get("text", ""),
            "index": said.get("index", ""),
            "concepts": concepts,
            "attribute": None if withdrawn or given_attribute else attribute,
            "attribute_from_seeds": attribute != correction.get("attribute"),
            "attribute_withdrawn": withdrawn,
            "chosen": chosen,
            "draw": self._draw(check, origin) if check or chosen == "random" else None,
            "model_labelled": False,
            "author": said.get("author", ""),
            "at": said.get("at", _LONG_AGO),
        }
        is_given = given_attribute or (from_file and origin != "spot-check")
        return judgement, example | {"origin": "data", "attribute": given_attribute} if is_given else None

    def _draw(self, check: Json, origin: str | None) -> Json:
        at = check.get("at", _LONG_AGO)
        recalibrated = next((moment for moment in self._recalibrations if moment > at), None)
        held_out = None if check.get("concepts") else recalibrated
        return {
            "index": check.get("index", ""),
            "author": check.get("author", ""),
            "at": at,
            "undecided": bool(check) and check["concepts"] is None,
            "held_out": (recalibrated or at) if origin == "spot-check" else held_out,
        }


def _fingerprint(item: Json) -> str:
    return str(item.get("fingerprint") or digest(item.get("title", ""), item.get("text", "")))


def _first(choices: Iterable[list[str] | None]) -> list[str] | None:
    return next((each for each in choices if each is not None), None)
