"""The options by which `evaluate` exits with 1 for a model that is not good enough."""

from collections.abc import Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from rubricator.cli.options import Command
from rubricator.cli.output import tell
from rubricator.core.evaluation.limits import LIMITS

if TYPE_CHECKING:
    from rubricator.core.evaluation.judge import Evaluation


def share(text: str) -> float:
    """An option's type; the help shows its name."""
    number = text.strip().removesuffix("%")
    value = round(float(number.replace(",", ".")) / (1 if number == text.strip() else 100), 12)
    if not 0 <= value <= 1:
        raise click.BadParameter(f'write a share from 0 to 1, as in 0.05 or 5%, not "{text}"')
    return value


def limit_options(command: Command) -> Command:
    """Gives the command `limits`: the bounds that were given, by their names in `LIMITS`."""

    @wraps(command)
    def with_limits(*args: Any, **options: Any) -> Any:
        limits = {name: bound for name in LIMITS if (bound := options.pop(name)) is not None}
        return command(*args, limits=limits, **options)

    for name, limit in reversed(LIMITS.items()):
        text = f"Exit with 1 if {limit.measure} is {'higher' if limit.is_ceiling else 'lower'}."
        click.option(_flag(name), type=share, help=text)(with_limits)
    return with_limits  # type: ignore[return-value]


def check_limits(evaluation: "Evaluation", limits: Mapping[str, float]) -> None:
    """Names each limit that is not kept, and then exits with 1."""
    missed = {name: bound for name, bound in limits.items() if not LIMITS[name].is_kept(evaluation, bound)}
    for name, bound in missed.items():
        value = LIMITS[name].read(evaluation)
        found = "could not be measured" if value is None else f"is {value:.4g}"
        tell(f"Beyond {_flag(name)} {bound:g}: {LIMITS[name].measure} {found}.")
    if missed:
        click.get_current_context().exit(1)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
