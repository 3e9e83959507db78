"""Removing what a test left in the engine."""


def delete_named(client, names):
    """Deletes the data streams, indices, aliases, templates and pipelines whose name holds any of `names`."""

    def ours(found):
        return [name for name in found if any(part in name for part in names)]

    # A server without the module for data streams or pipelines answers 400 or 405.
    lenient = client.options(ignore_status=(400, 404, 405))
    # Recent clients send `resolve_index` as a POST, which older servers refuse.
    found = client.perform_request(
        "GET", "/_resolve/index/*?expand_wildcards=all", headers={"accept": "application/json"}
    )
    for stream in ours(stream["name"] for stream in found["data_streams"]):
        lenient.indices.delete_data_stream(name=stream)
    _delete_indices(client, ours(index["name"] for index in found["indices"] if "data_stream" not in index))
    for alias in ours(alias["name"] for alias in found["aliases"]):
        lenient.indices.delete_alias(index="*", name=alias)

    for template in ours(row["name"] for row in client.cat.templates(format="json", h="name").body):
        lenient.indices.delete_index_template(name=template)
        lenient.indices.delete_template(name=template)
    components = client.cluster.get_component_template(filter_path="component_templates.name")
    for component in ours(component["name"] for component in components.get("component_templates", [])):
        lenient.cluster.delete_component_template(name=component)
    for pipeline in ours(lenient.ingest.get_pipeline()):
        lenient.ingest.delete_pipeline(id=pipeline)


def _delete_indices(client, indices):
    despite_blocks = client.options(ignore_status=(403, 429))
    for start in range(0, len(indices), 30):
        batch = indices[start : start + 30]
        if despite_blocks.indices.delete(index=batch, ignore_unavailable=True).get("error"):
            for block in ("metadata", "read_only"):
                despite_blocks.indices.put_settings(index=batch, settings={f"index.blocks.{block}": False})
            client.indices.delete(index=batch, ignore_unavailable=True)
