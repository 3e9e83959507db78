"""The errors that users see. Each says what was wrong, where, and what to do, in one line."""


class RubricatorError(Exception):
    """Anything that the user can put right."""


class InputError(RubricatorError):
    """A file, record, setting or rule that cannot be used as it is."""


class NotFoundError(RubricatorError):
    """A model, concept, index or other named thing that does not exist."""


class ConflictError(RubricatorError):
    """Someone else changed the item since it was read."""


class NotAllowedError(RubricatorError):
    """Someone may see the item, but not change it."""


class EngineError(RubricatorError):
    """The engine refused a request, or cannot be started."""


class UnavailableError(EngineError):
    """The engine is out of reach or overloaded; the same request may succeed later."""
