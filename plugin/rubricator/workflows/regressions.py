"""The regression check before publishing: a model against the published one, each on its held-out examples."""

from dataclasses import replace

import scipy

from rubricator.core.learning.risk_coverage import OperatingPoint
from rubricator.core.model import Model
from rubricator.core.quality import Quality
from rubricator.core.settings import Settings
from rubricator.core.text.languages import english_name
from rubricator.workflows.figures import percent

_KEPT = 0.6
"""A model that keeps less than this share of what the published one files, files far less."""
_TAIL = 0.025


def regression(published: Model, other: Model) -> str | None:
    """Why the other model is much worse, if it is. Only what the published one promised is defended, by language.

    Both are taken at the published model's error rate, so that asking for another rate is no regression.
    """
    rate = published.settings.error_rate
    if published.settings.strategy != "climb":
        return None
    old, new = published.quality, other.with_settings(replace(other.settings, error_rate=rate)).quality
    allowed = f"at an error rate of {percent(rate)}"
    before, after = _by_language(old, published.settings), _by_language(new, other.settings)
    for language, (was, _) in before.items():
        # A project of one language may have changed it.
        now, held_out = after.get(language, (new.outcome, new.held_out))
        if was.supported and (problem := _worse(was, now, held_out)):
            return f"in {english_name(language)}, {problem}" if len(after) > 1 else problem
    if (had := old.attributes) and had.supported:
        has = new.attributes
        if not has or has.given < _KEPT * had.given:
            return f"{allowed} it gives an attribute to {_against(has.given if has else 0, had.given)}"
        if _at_least(has.wrong, has.given * has.held_out) > rate:
            return f"{allowed} it gives a wrong attribute to {_against(has.wrong, had.wrong, 'that get one')}"
    return None


def _by_language(quality: Quality, settings: Settings) -> dict[str, tuple[OperatingPoint, int]]:
    """The outcome in each, and the number of its held-out examples."""
    several = {each.language: (each.outcome, each.held_out) for each in quality.languages}
    return several or {settings.language: (quality.outcome, quality.held_out)}


def _worse(was: OperatingPoint, now: OperatingPoint, held_out: int) -> str | None:
    rate = was.error_rate
    allowed = f"at an error rate of {percent(rate)}"
    if not held_out:
        return f"it has no held-out examples to keep the promised error rate of {percent(rate)} with"
    if now.filed < _KEPT * was.filed:
        return f"{allowed} it files {_against(now.filed, was.filed)}"
    if _at_least(now.wrong, now.filed * held_out) > rate:
        return f"{allowed} it errs on {_against(now.wrong, was.wrong, 'that it files')}"
    if now.specificity < _KEPT * was.specificity and now.depth < was.depth:
        return f"{allowed} it files to a mean depth of {now.depth:.1f}, and the published one to {was.depth:.1f}"
    return None


def _against(new: float, old: float, which: str = "") -> str:
    return f"{percent(new)} of the held-out examples {which}".rstrip() + f", against the published one's {percent(old)}"


def _at_least(share: float, count: float) -> float:
    """The lowest true error rate that is likely to show so many errors (Clopper and Pearson)."""
    wrong = round(share * count)
    return float(scipy.special.betaincinv(wrong, round(count) - wrong + 1, _TAIL)) if wrong else 0.0
