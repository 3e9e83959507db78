"""The errors that users see. Each says what was wrong, where, and what to do, in one line."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, slots=True)
class Hint:
    """What to do about an error. `advice` reads whole on its own: "name the field".

    `options` ("category-field") or a `command` ("rules list") are the means, which the command line and the pages each
    word in their own way.
    """

    advice: str
    options: tuple[str, ...] = ()
    command: str | None = None

    def __str__(self) -> str:
        if self.command:
            return f"{self.advice} with `rubricator {self.command}`"
        flags = " and ".join(f"--{option}" for option in self.options)
        return f"{self.advice} with {flags}" if flags else self.advice


class RubricatorError(Exception):
    """Anything that the user can put right. As text, it has its hint as the command line words it."""

    def __init__(self, message: str, hint: Hint | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}: {self.hint}" if self.hint else self.message

    @property
    def plain(self) -> str:
        """The message and the advice without its means, for text that may be read anywhere."""
        return f"{self.message}: {self.hint.advice}" if self.hint else self.message

    def at(self, place: object) -> Self:
        """The same error, saying where it happened."""
        self.message = f"{place}: {self.message}"
        return self


class InputError(RubricatorError):
    """A file, record, setting or rule that cannot be used as it is."""


class NotFoundError(RubricatorError):
    """A model, concept, index or other named thing that does not exist."""


class ConflictError(RubricatorError):
    """Someone else changed the item since it was read."""


class WorseModelError(ConflictError):
    """A model that is much worse than the published one. It is kept, under the id `model`."""

    def __init__(self, model: str, reason: str) -> None:
        super().__init__(
            f"the model {model} is kept but not published, because {reason}",
            Hint("mend what changed, or publish it anyway", command=f"models publish {model} --force"),
        )
        self.model = model
        self.reason = reason


class NotAllowedError(RubricatorError):
    """Someone may see the item, but not change it."""


class EngineError(RubricatorError):
    """The engine refused a request, or cannot be started."""


class DamagedModelError(EngineError):
    """A stored model that lacks a part, has changed, or was made by another analysis. Training replaces it."""


class UnavailableError(EngineError):
    """The engine is out of reach or overloaded; the same request may succeed later."""
