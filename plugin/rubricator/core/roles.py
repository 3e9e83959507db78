"""The roles, and the changes that are an admin's alone."""

from collections.abc import Iterable
from typing import Literal, get_args

from rubricator.errors import NotAllowedError

Role = Literal["reader", "editor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that those before it may."""

_SET_UP = ("language", "error rate")
"""The settings that an editor may choose on the way to the first model."""


def require_admin(role: Role, deed: str) -> None:
    if role != "admin":
        raise NotAllowedError(f"only an admin can {deed}")


def check_may_set(role: Role, settings: Iterable[str], *, published: bool) -> None:
    """`settings` are named as `settings.setting_changes` names them."""
    free = _SET_UP if role == "editor" and not published else ()
    if barred := [name for name in settings if name not in free]:
        require_admin(role, f"change these settings: {', '.join(barred)}")
