import pytest
from elasticsearch import helpers
from elasticsearch.dsl import Search

from rubricator import sample
from rubricator.core.documents import Fields
from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.errors import InputError, NotFoundError
from rubricator.project import Project
from rubricator.store.connection import Connection, connect


@pytest.fixture(scope="module")
def rubrics(client, articles):
    return [hit["_source"]["rubric"] for hit in helpers.scan(client, index=articles)]


def flattened(nodes):
    return {node.id: node.count for node in nodes} | {
        k: v for node in nodes for k, v in flattened(node.children).items()
    }


def counted(values):
    values = list(values)
    return {value: values.count(value) for value in values if value}


def test_each_facet_is_counted_under_every_filter_but_its_own(trained, articles, rubrics):
    results = trained.search(articles, concepts=["Dishwashers", "laundry"], attributes=["Troubleshooting"])
    under = [each for each in rubrics if {"dishwashers", "laundry"} & set(each.get("path", ()))]
    treating = [each for each in rubrics if each.get("attribute") == "troubleshooting"]
    assert results.total == sum(each.get("attribute") == "troubleshooting" for each in under) > 0
    assert flattened(results.facets.concepts) == counted(step for each in treating for step in each.get("path", ()))
    assert {a.name: a.count for a in results.facets.attributes} == counted(each.get("attribute") for each in under)


def test_the_facet_tree_follows_the_taxonomy(trained, articles):
    kitchen = next(node for node in trained.search(articles).facets.concepts if node.label == "Kitchen")
    assert "Dishwashers" in [child.label for child in kitchen.children]
    assert kitchen.count >= sum(child.count for child in kitchen.children)


def test_words_are_marked_in_plain_text(trained, articles):
    hit = trained.search(articles, "dishwasher salt").hits[0]
    assert "salt" in [hit.snippet[start:end].lower() for start, end in hit.snippet_marks]


@pytest.mark.parametrize("query", ["salt) (", "salt*", "-salt", '"salt', "salt\\", "salt ~"])
def test_query_syntax_is_only_text(trained, articles, query):
    assert trained.search(articles, query).total == trained.search(articles, "salt").total > 0


def test_curly_quotation_marks_make_a_phrase_too(trained, articles):
    loose, straight, curly = (
        trained.search(articles, query).total for query in ("door seal", '"door seal"', "“door seal”")
    )
    assert loose > straight == curly > 0


def test_no_bucket_is_cut_off_across_shards(project, client, unique):
    names = [f"zone{number}" for number in range(300)]
    project.concepts.import_records([ConceptRecord(("Zones", name)) for name in names] + [ConceptRecord(("Other",))])
    project.train()
    client.indices.create(index=(index := unique("wide")), settings={"number_of_shards": 3})
    project.ingest([{"title": name} for name in names], index)
    assert flattened(project.search(index).facets.concepts) == {"zones": 300} | dict.fromkeys(names, 1)


def test_facets_join_the_users_own_search_and_its_post_filter(trained, client, articles, rubrics):
    theirs = Search(using=client, index=articles).post_filter("term", rubric__status="filed")
    theirs.aggs.bucket("statuses", "terms", field="rubric.status")
    facets = trained.facets(concepts=["Kitchen"])
    response = facets.apply(theirs).execute()
    filed = [each for each in rubrics if each["status"] == "filed"]
    assert response.hits.total.value == sum("kitchen" in each["path"] for each in filed)
    assert flattened(facets.read(response).concepts) == counted(step for each in filed for step in each["path"])
    assert response.aggregations.statuses.buckets
    assert list(theirs.to_dict()["aggs"]) == ["statuses"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"concepts": ["Submarines"]}, NotFoundError, 'no concept "Submarines"'),
        ({"concepts": ["Filters"]}, InputError, "names 2 concepts"),
        ({"attributes": ["gossip"]}, NotFoundError, 'no attribute "gossip"'),
        ({"offset": 10_000}, InputError, "first 10,000"),
    ],
)
def test_a_wrong_filter_is_named(trained, articles, options, error, message):
    with pytest.raises(error, match=message):
        trained.search(articles, **options)


@pytest.mark.parametrize("index", ["nothing-here", "nothing-*"])
def test_a_missing_index_is_named(trained, index):
    with pytest.raises(NotFoundError, match="there is no index"):
        trained.search(index)


def test_one_name_may_be_given_as_a_string(trained, articles):
    found = trained.search(articles, concepts="Kitchen", attributes="installation")
    assert found == trained.search(articles, concepts=["Kitchen"], attributes=["installation"])


def test_a_pattern_never_reaches_the_projects_own_indices_and_takes_no_documents(trained, articles):
    assert trained.search(f"{articles}*").total == 302
    for look in (trained.search, trained.ask):
        with pytest.raises(InputError, match="own index"):
            look(f"{articles},rubricator.{trained.name}.ex*", "oven")
    for name, message in [(f"{articles}*", "is a pattern"), (articles.upper(), "must be lowercase")]:
        with pytest.raises(InputError, match=message):
            trained.ingest({"text": "oven"}, name)


def test_another_programs_index_is_searched_or_its_fault_named(trained, client, unique):
    client.index(index=(index := unique("theirs")), document={"name": "Oven", "rubric": "mine"}, refresh=True)
    assert trained.search(index).hits[0].rubric == {}
    with pytest.raises(InputError, match='has text in "title" or "text"'):
        trained.search(index, "oven")
    client.index(index=(index := unique("unmapped")), document={"rubric": {"path": ["kitchen"]}}, refresh=True)
    with pytest.raises(InputError, match="another mapping"):
        trained.search(index)


def test_a_search_takes_three_requests_and_sees_a_new_model_and_new_fields_at_once(project, unique, proxy):
    index = unique("fresh")
    project.train(sample.EXAMPLES)
    project.ingest(sample.ARTICLES, index)
    reader = Project(connect(Connection(proxy.url)), project.name)
    assert "Kitchen" in [node.label for node in reader.search(index, "water").facets.concepts]
    proxy.requests.clear()
    assert reader.search(index, "oven").hits[0].title
    assert len(proxy.requests) == 3
    project.concepts.edit("Kitchen", label="Galley")
    project.train()
    assert "Galley" in [node.label for node in reader.search(index).facets.concepts]
    project.indices.attach(index, fields=Fields(title="headline"))
    assert not reader.search(index, "oven").hits[0].title
