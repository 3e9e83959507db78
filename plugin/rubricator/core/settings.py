"""The options that a project remembers."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from rubricator.core.documents import RUBRIC, Fields
from rubricator.core.links.settings import LinkSettings
from rubricator.core.rubric import RubricField
from rubricator.core.text.languages import language_codes
from rubricator.errors import InputError

FILES = "files:"
MAX_EVIDENCE_FIELDS = 12


@dataclass(frozen=True, slots=True)
class Settings:
    """`encoder` is "auto" (by language; what new projects get), "none", a name on the hub or a folder.

    `unlabelled` is "indices", "none", or FILES followed by the id under which the documents of some files are kept.
    """

    fields: Fields = field(default_factory=Fields)
    language: str = "en"
    learner: str = "discriminative"
    attribute_learner: str = "discriminative"
    strategy: str = "climb"
    error_rate: float = 0.05
    max_concepts: int = 1
    links: LinkSettings = field(default_factory=LinkSettings)
    encoder: str = "none"
    unlabelled: str = "indices"
    rubric_field: str = RUBRIC
    other_languages: tuple[str, ...] = ()
    language_field: str = ""
    evidence_fields: tuple[str, ...] = ()

    @property
    def value_paths(self) -> frozenset[str]:
        """The fields that a model reads beside the text, apart from those that its rules name."""
        return frozenset(filter(None, (*self.evidence_fields, self.language_field)))

    @property
    def languages(self) -> tuple[str, ...]:
        """The first is that of the concepts' own labels."""
        return self.language, *self.other_languages

    @property
    def language_list(self) -> str:
        """As in "en,de"."""
        return ",".join(self.languages)

    @property
    def unlabelled_asset(self) -> str | None:
        return self.unlabelled.removeprefix(FILES) if self.unlabelled.startswith(FILES) else None

    def __post_init__(self) -> None:
        check_error_rate(self.error_rate)
        RubricField(self.rubric_field)
        if self.unlabelled not in ("indices", "none") and not self.unlabelled_asset:
            raise InputError(f'unlabelled documents come from "indices", files or "none", not "{self.unlabelled}"')
        if labels := {self.fields.categories, self.fields.attribute}.intersection(self.evidence_fields):
            raise InputError(f'"{min(labels)}" holds the labels of examples, so it cannot be evidence as well')
        if len(self.evidence_fields) > MAX_EVIDENCE_FIELDS:
            raise InputError(f"at most {MAX_EVIDENCE_FIELDS} fields can be evidence, not {len(self.evidence_fields)}")
        if self.max_concepts < 1:
            raise InputError(f"the number of concepts a document may get must be 1 or more, not {self.max_concepts}")


def named_paths(paths: str | Iterable[str]) -> tuple[str, ...]:
    """Fields in order and each once, from a list or from text with commas. "none" names none."""
    listed = {path.strip() for each in ([paths] if isinstance(paths, str) else paths) for path in each.split(",")}
    return () if listed == {"none"} else tuple(sorted(listed - {""}))


def language_options(written: str) -> dict[str, Any]:
    """The settings that a list such as "en,de" stands for."""
    first, *others = language_codes(written)
    return {"language": first, "other_languages": tuple(others)}


def check_error_rate(rate: float) -> None:
    if not 0 < rate < 1:
        raise InputError(f"the error rate must lie between 0 and 1, as in 0.05 for 5%, not {rate:g}")


def setting_changes(old: Settings, new: Settings) -> dict[str, str]:
    """The settings that differ, by their names in words: {"error rate": "5% → 2%"}."""
    before, after = _by_name(old), _by_name(new)
    return {name: f"{_shown(was)} → {_shown(after[name])}" for name, was in before.items() if was != after[name]}


def _by_name(settings: Settings) -> dict[str, object]:
    values = {each.name: getattr(settings, each.name) for each in fields(settings)}
    del values["fields"], values["links"], values["other_languages"]
    values |= {f"{each.name} field": getattr(settings.fields, each.name) for each in fields(settings.fields)}
    links = settings.links
    values |= {
        "language": settings.languages,
        "error_rate": f"{settings.error_rate * 100:.12g}%",
        "EU citations": "on" if links.eu_citations else "off",
        "link patterns": tuple(" ".join(filter(None, (p.pattern, p.target, p.relation))) for p in links.patterns),
        "link fields": tuple(f"{each.path} {each.relation}" for each in links.fields),
    }
    return {name.replace("_", " "): value for name, value in values.items()}


def _shown(value: object) -> str:
    return (" + ".join(map(str, value)) or "none") if isinstance(value, tuple) else str(value) or "none"
