"""The real default encoder, for tests of meaning. All other tests run with RUBRICATOR_ENCODER=none."""

import pytest

from rubricator.encoders import ENGLISH, FetchError, OnnxEncoder, fetch
from support.needs import missing


@pytest.fixture(scope="session")
def bundle():
    try:
        return fetch(ENGLISH)
    except FetchError as error:
        missing(str(error))


@pytest.fixture(scope="session")
def encoder(bundle):
    return OnnxEncoder(bundle)


@pytest.fixture
def default_encoder(bundle, monkeypatch):
    """New projects get the encoder, as users' do."""
    monkeypatch.delenv("RUBRICATOR_ENCODER")
