"""The pages and the API. Each module defines a `blueprint`."""

PAGES = (
    "account",
    "api",
    "concept_answers",
    "concept_changes",
    "concept_queries",
    "concepts",
    "dossiers",
    "drift",
    "entrance",
    "groups",
    "history",
    "indices",
    "jobs",
    "overview",
    "picker",
    "publish",
    "review",
    "rules",
    "search",
    "seeds",
    "settings",
    "start",
    "suggestions",
    "try_it",
    "users",
)

NAVIGATION = {
    "": (("overview.index", "Overview", "squares-2x2"),),
    "Curate": (
        ("concepts.index", "Concepts", "rectangle-group"),
        ("seeds.index", "Seeds and attributes", "tag"),
        ("rules.index", "Rules", "funnel"),
        ("groups.index", "α-groups", "table-cells"),
        ("review.index", "Review", "inbox-stack"),
        ("drift.index", "Drift and new topics", "light-bulb"),
    ),
    "Release": (
        ("try_it.index", "Try it", "beaker"),
        ("publish.index", "Publish", "rocket-launch"),
        ("history.index", "History", "clock"),
    ),
    "Read": (
        ("search.index", "Search", "magnifying-glass"),
        ("dossiers.index", "Dossiers", "folder-open"),
    ),
    "Manage": (
        ("settings.index", "Settings", "cog-6-tooth"),
        ("api.index", "API", "code-bracket"),
    ),
}
"""The endpoint, label and icon of each link, by heading. Everyone sees those that are open to them."""
