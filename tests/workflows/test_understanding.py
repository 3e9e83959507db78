import json

import pytest

from rubricator.core.queries.pins import QueryPin
from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.errors import ConflictError, DamagedModelError, InputError, NotFoundError
from rubricator.project import Project
from rubricator.store.connection import Connection, connect
from support.projects import json_lines, write_lines

SHELVES = [("Pets", "Dog shampoo"), ("Pets", "Leads"), ("Beauty", "Lipstick"), ("Beauty", "Shampoo")]
CHINESE = "".join(map(chr, range(0x4E00, 0x4E00 + 1000)))
RUBRICS = {
    "filed": {"status": "filed", "concept": "leads", "path": ["pets", "leads"], "guess": "leads"},
    "guessed": {"status": "backed-off", "concept": "pets", "path": ["pets"], "guess": "leads"},
    "above": {"status": "backed-off", "concept": "pets", "path": ["pets"], "guess": "dog-shampoo"},
    "corrected": {"status": "editor", "concept": "lipstick", "path": ["beauty", "lipstick"], "guess": "leads"},
    "unfiled": {"status": "unfiled"},
    "new": None,
}


@pytest.fixture(scope="module")
def shop(client, module_unique):
    """A taxonomy and no examples. Its index has its name, and holds the same words under each kind of rubric."""
    project = Project(client, module_unique("shop"))
    project.concepts.import_records([ConceptRecord(path) for path in SHELVES])
    project.train()
    titles = ["Oatmeal dog shampoo", "Dog shampoo for puppies", "Matte lipstick", "Dry shampoo"]
    project.ingest([{"id": title, "title": title} for title in titles], project.name)
    for name, rubric in RUBRICS.items():
        document = {"title": "Crimson strap", "rubric": rubric and rubric | {"fingerprint": "0"}}
        client.index(index=project.name, id=name, document=document)
    client.indices.refresh(index=project.name)
    return project


def own_search(project, index, words, **clauses):
    query = {"bool": {"must": {"multi_match": {"query": words, "fields": ["title", "text"]}}, **clauses}}
    return {hit["_id"]: hit["_score"] for hit in project.client.search(index=index, query=query)["hits"]["hits"]}


@pytest.mark.parametrize(
    ("query", "concept", "attribute"),
    [
        ("kitchen", "kitchen", None),
        ("dishwaser salt", "dishwashers", None),
        ("bitter espresso", "coffee-machines", None),
        ("install washing machine", "washing-machines", "installation"),
    ],
)
def test_a_query_gets_its_concept_and_only_a_clear_attribute(trained, articles, query, concept, attribute):
    understood = trained.understand(articles, query)
    probabilities = [each.probability for each in understood.concepts]
    assert (understood.concepts[0].id, understood.attribute) == (concept, attribute)
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0.5 < sum(probabilities) < 1.01


@pytest.mark.parametrize(
    "query", ["", "  ", '"', "the", "qwzxv", "capital of france", pytest.param(CHINESE, id="Chinese")]
)
def test_an_empty_or_off_topic_query_changes_no_search(trained, articles, query):
    understood = trained.understand(articles, query)
    assert (understood.concepts, understood.attribute, understood.boost, understood.filter) == ((), None, [], [])


def test_one_stray_word_makes_no_concept_likely(trained, articles):
    assert 0 < sum(each.probability for each in trained.understand(articles, "world cup").concepts) < 0.4


def test_a_query_that_only_finds_unfiled_documents_does_not_take_their_guess(trained, articles):
    assert trained.search(articles, "gift card").hits[0].title == "Gift cards and promotional codes"
    assert sum(each.probability for each in trained.understand(articles, "gift card").concepts) < 0.3


def test_a_phrase_is_not_completed_with_stray_words_from_the_same_documents(trained, articles):
    assert {each.words for each in trained.suggest(articles, "door se")} == {"door seal"}
    assert trained.suggest(articles, "seal doo")[0].words == "seal door"


def test_only_a_sure_query_is_filtered_and_it_keeps_its_best_hits(trained, articles):
    assert trained.understand(articles, "door").filter == []
    narrowed = trained.understand(articles, "dishwasher").filter
    assert 0 < trained.client.count(index=articles, query={"bool": {"filter": narrowed}})["count"] < 200
    best = list(own_search(trained, articles, "dishwasher"))[:3]
    assert list(own_search(trained, articles, "dishwasher", filter=narrowed))[:3] == best


def test_names_and_hits_are_enough_without_examples(shop):
    assert shop.understand(shop.name, "dog shampoo").concepts[0].path == ("Pets", "Dog shampoo")
    assert shop.understand(shop.name, "matte").concepts[0].id == "lipstick"


def test_meaning_finds_a_concept_that_no_word_names(project, unique, default_encoder):
    project.concepts.import_records([ConceptRecord(path) for path in SHELVES])
    project.train()
    project.ingest({"title": "Dry shampoo"}, index := unique("meaning"))
    assert project.understand(index, "lip gloss").concepts[0].id == "lipstick"
    assert project.understand(index, "income tax").concepts == ()


def test_the_clauses_reach_backed_off_documents_and_respect_corrections(shop):
    shop.query_pins.pin("Crimson  strap?", "Leads")
    understood = shop.understand(shop.name, "crimson STRAP")
    assert (understood.pinned, [(each.id, each.probability) for each in understood.concepts]) == (True, [("leads", 1)])
    scores = own_search(shop, shop.name, "crimson strap", should=understood.boost)
    assert scores["filed"] > scores["guessed"] > scores["above"] > scores["corrected"] == scores["new"]
    assert own_search(shop, shop.name, "crimson strap", filter=understood.filter).keys() == RUBRICS.keys() - {
        "corrected"
    }

    shop.query_pins.pin("crimson strap", "Beauty")
    boosted, plain = (shop.search(shop.name, "crimson strap", boost=boost) for boost in (True, False))
    assert (boosted.hits[0].id, plain.hits[0].id) == ("corrected", "filed")
    assert (boosted.total, boosted.facets) == (plain.total, plain.facets)
    shop.query_pins.unpin("crimson strap")
    assert not shop.understand(shop.name, "crimson strap").pinned


def test_a_pin_is_in_history_and_backups_and_follows_a_merge(project, client, unique, tmp_path):
    project.concepts.import_records([ConceptRecord(path) for path in SHELVES])
    imported = project.history.entries().items[0]
    project.train()
    project.query_pins.pin("C#", "Leads")
    project.query_pins.pin("C++", "Lipstick")
    with pytest.raises(ConflictError, match="pinned queries"):
        project.history.undo(imported.id)
    assert project.history.undo(project.history.entries().items[0].id).summary == 'Pinned the query "c++" to "Lipstick"'
    project.concepts.merge("Leads", "Dog shampoo")
    project.backup(tmp_path / "backup")
    (copy := Project(client, unique("copy"))).restore(tmp_path / "backup")
    assert copy.query_pins.all("Dog shampoo") == [QueryPin("c#", "dog-shampoo")]


def test_search_outlives_a_damaged_model(project, client, shop):
    project.train([{"text": "a red strap", "categories": [["Leads"]]}, {"text": "rouge", "categories": [["Lipstick"]]}])
    client.indices.delete(index=project.workspace.indices.name("centroids"))
    fresh = Project(client, project.name)
    with pytest.raises(DamagedModelError):
        fresh.understand(shop.name, "strap")
    assert fresh.search(shop.name, "strap").total == len(RUBRICS)


def test_bad_input_is_named(shop):
    with pytest.raises(InputError, match="longer than 1,000"):
        shop.understand(shop.name, "a" * 1001)
    with pytest.raises(NotFoundError, match="there is no index"):
        shop.understand("nothing-here", "dog")
    with pytest.raises(InputError, match="empty"):
        shop.query_pins.pin(" ? ", "Leads")
    with pytest.raises(NotFoundError, match="not pinned"):
        shop.query_pins.unpin("cat")


def test_the_commands_understand_a_file_and_pin(cli, shop, tmp_path):
    assert cli(shop, "queries", "pin", "rouge", "Lipstick").exit_code == 0
    assert json.loads(cli(shop, "queries", "list", "--json").stdout) == [{"query": "rouge", "concept": "lipstick"}]
    file = write_lines(tmp_path / "queries.jsonl", [{"query": "rouge"}, {"words": "dog"}, {"query": "leads"}])
    result = cli(shop, "understand", "--file", file, "--index", shop.name)
    assert [each["concepts"][0]["id"] for each in json_lines(result.stdout)] == ["lipstick", "leads"]
    assert (result.exit_code, 'has no "query"' in result.stderr) == (1, True)
    assert cli(shop, "queries", "unpin", "rouge").exit_code == 0
    assert "Pets > Dog shampoo" in cli(shop, "understand", "dog", "shampoo", "--index", shop.name).stdout


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("dog sha", ["Dog shampoo", "dog shampoo"]),
        ("lipst", ["Lipstick", "lipstick"]),
        ("LPISt", ["Lipstick", "lipstick"]),
        ("pets sh", ["Dog shampoo"]),
        ("oatm", ["oatmeal", "oatmeal in Dog shampoo"]),
        ("oatmael sham", ["oatmeal shampoo", "oatmeal shampoo in Dog shampoo"]),
        ("for puppie", ["for puppies", "for puppies in Dog shampoo"]),
        ("", []),
        ('zz* OR "(', []),
    ],
)
def test_suggestions_forgive_prefixes_and_slips(shop, typed, wanted):
    assert [each.text for each in shop.suggest(shop.name, typed)] == wanted


@pytest.mark.parametrize("typed", ["d", "dish", "door se", "wahsing mach"])
def test_a_suggestions_count_is_what_its_search_gives(trained, articles, typed):
    suggestions = trained.suggest(articles, typed, size=5)
    assert 0 < len(suggestions) <= 5
    for each in suggestions:
        assert trained.search(articles, each.words, concepts=each.concept or (), size=0).total == each.count > 0


def test_understanding_and_suggesting_take_three_requests(trained, articles, proxy):
    reader = Project(connect(Connection(proxy.url)), trained.name)
    for call in (reader.understand, reader.suggest):
        call(articles, "oven")
        proxy.requests.clear()
        call(articles, "dishwasher salt")
        assert len(proxy.requests) == 3


def test_an_edited_cue_applies_at_once(trained, articles):
    assert trained.understand(articles, "oven kaput").attribute is None
    trained.answers.edit_cues("troubleshooting", add="kaput")
    assert trained.understand(articles, "oven kaput").attribute == "troubleshooting"
    trained.history.undo(trained.history.entries().items[0].id)
