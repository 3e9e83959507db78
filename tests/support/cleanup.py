"""Removing what a test left in the engine."""


def delete_named(client, names):
    """Deletes the data streams, indices, aliases, templates and pipelines whose name holds any of `names`."""
    # A server without the module for data streams or pipelines answers 400 or 405.
    lenient = client.options(ignore_status=(400, 404, 405))
    forbidden = client.options(ignore_status=(403, 429))

    def ours(found):
        return [name for name in found if any(part in name for part in names)]

    # Recent clients send `resolve_index` as a POST, which older servers refuse.
    found = client.perform_request(
        "GET", "/_resolve/index/*?expand_wildcards=all", headers={"accept": "application/json"}
    )
    streams = ours(stream["name"] for stream in found["data_streams"])
    if streams:
        lenient.indices.delete_data_stream(name=streams)
    indices = ours(index["name"] for index in found["indices"] if "data_stream" not in index)
    for start in range(0, len(indices), 30):
        batch = indices[start : start + 30]
        if forbidden.indices.delete(index=batch, ignore_unavailable=True).get("error"):
            for block in ("metadata", "read_only", "read_only_allow_delete"):
                forbidden.indices.put_settings(index=batch, settings={f"index.blocks.{block}": False})
            client.indices.delete(index=batch, ignore_unavailable=True)
    for alias in ours(alias["name"] for alias in found["aliases"]):
        lenient.indices.delete_alias(index="*", name=alias)

    templates = lenient.cat.templates(format="json", h="name,composed_of")
    for template in templates.body:
        if ours([template["name"]]):
            delete = (
                lenient.indices.delete_index_template if template["composed_of"] else lenient.indices.delete_template
            )
            delete(name=template["name"])
    components = lenient.cluster.get_component_template(filter_path="component_templates.name")
    for component in ours(component["name"] for component in components.get("component_templates", [])):
        lenient.cluster.delete_component_template(name=component)
    for pipeline in ours(lenient.ingest.get_pipeline()):
        lenient.ingest.delete_pipeline(id=pipeline)
