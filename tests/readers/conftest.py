import pytest

from support.acts import acts, law, shelved
from support.projects import cli

__all__ = ["acts", "cli", "law", "shelved"]


@pytest.fixture
def readers(law, unique):
    """Ann and Bob share a team; Eve is in another."""
    vets, customs = unique("vets"), unique("customs")
    return law.reader(unique("ann"), [vets]), law.reader(unique("bob"), [vets]), law.reader(unique("eve"), [customs])
