"""Skipping a test, by name, when something that it needs is missing."""

import os

import pytest

_MODULES = {
    "data streams": "data-streams",
    "ingest processors": "ingest-common",
    "language analysers": "analysis-common",
    "scripts": "lang-painless",
}


def missing(reason):
    """Skips, except in CI, which must provide everything."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI must provide this: {reason}", pytrace=False)
    pytest.skip(reason)


def need_feature(client, feature):
    """Skips on a server built without the module for `feature`, as Elasticsearch's minimal distribution is."""
    module = _MODULES[feature]
    (node, *_) = client.nodes.info(metric="plugins")["nodes"].values()
    installed = {part["name"] for part in node["modules"]}
    # OpenSearch has data streams in its core.
    built_in = module == "data-streams" and "opensearch_version" in node["modules"][0]
    if module not in installed and not built_in:
        pytest.skip(f"this server has no {feature} (module {module})")
