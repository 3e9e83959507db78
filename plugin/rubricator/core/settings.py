"""The options that a project remembers."""

from dataclasses import dataclass, field

from rubricator.core.documents import Fields
from rubricator.core.links.settings import LinkSettings
from rubricator.errors import InputError


@dataclass(frozen=True, slots=True)
class Settings:
    fields: Fields = field(default_factory=Fields)
    language: str = "en"
    learner: str = "discriminative"
    attribute_learner: str = "discriminative"
    strategy: str = "climb"
    error_rate: float = 0.05
    max_concepts: int = 1
    links: LinkSettings = field(default_factory=LinkSettings)

    def __post_init__(self) -> None:
        check_error_rate(self.error_rate)
        if self.max_concepts < 1:
            raise InputError(f"the number of concepts a document may get must be 1 or more, not {self.max_concepts}")


def check_error_rate(rate: float) -> None:
    if not 0 < rate < 1:
        raise InputError(f"the error rate must lie between 0 and 1, as in 0.05 for 5%, not {rate:g}")
