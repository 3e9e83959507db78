"""One server and one index with two taxonomies: the sample's, and what its articles are for."""

from collections import Counter
from urllib.parse import urljoin

import pytest
from elasticsearch.dsl import Search

from rubricator import sample
from rubricator_admin.projects import mount_of
from rubricator_admin.server import link_url
from support.sites import Site, html, text


@pytest.fixture(scope="module")
def shop(trained, purposes, module_unique):
    index = module_unique("shop")
    trained.ingest(sample.EXAMPLES, index, also=[purposes])
    return index


@pytest.fixture(scope="module")
def sites(trained, purposes, shop):
    other = Site(purposes)
    return Site(trained).beside(other), other


@pytest.fixture(scope="module")
def filed(client, shop):
    """For each document, its paths in both taxonomies."""
    sources = [hit["_source"] for hit in client.search(index=shop, size=1000)["hits"]["hits"]]
    return [(each["rubric"].get("path", []), each["purpose"].get("path", [])) for each in sources]


def in_both(sites, name):
    first, other = sites
    visitor = first.signed_in("editor", name)
    visitor.get(link_url(mount_of(other.project.name), other.access.sign_in_link(name, "editor")))
    return visitor


def counts(nodes):
    return {name: count for node in nodes for name, count in ({node.id: node.count} | counts(node.children)).items()}


def test_each_taxonomy_is_counted_under_the_others_filter_in_whichever_order(client, trained, purposes, shop, filed):
    kitchen, care = trained.taxonomy().find("Kitchen").id, purposes.taxonomy().find("Troubleshooting").id
    own = Counter(step for ours, theirs in filed if care in theirs for step in ours)
    other = Counter(step for ours, theirs in filed if kitchen in ours for step in theirs)
    results = trained.search(shop, concepts=["Kitchen", f"{purposes.name}:Troubleshooting"], also=[purposes])
    assert 0 < results.total == own[kitchen] == other[care] < len(filed)
    assert (counts(results.facets.concepts), counts(results.also[0].facets.concepts)) == (own, other)
    assert all(care in results.also[0].rubrics[hit.id]["path"] for hit in results.hits)

    a, b = trained.facets([kitchen]), purposes.facets([care])
    reply = b.apply(a.apply(Search(using=client, index=shop))).execute()
    assert (a.read(reply), b.read(reply)) == (results.facets, results.also[0].facets)


def test_the_command_line_takes_several_projects_where_that_means_something(cli, trained, purposes, shop):
    both = ("--project", trained.name, "--project", purposes.name)
    shown = cli(trained, "search", "--index", shop, *both, "--concept", f"{purposes.name}:Troubleshooting").output
    assert f"Concepts of {purposes.name}" in shown and f"{purposes.name}: Purposes > Troubleshooting" in shown
    refused = cli(trained, "train", "--project", f"{trained.name},{purposes.name}")
    assert refused.exit_code == 2 and "works on one project" in refused.output


def test_every_count_on_the_page_leads_to_as_many_documents_from_either_project(sites, purposes, shop):
    visitor = in_both(sites, "both")
    theirs = f"{mount_of(purposes.name)}/search/"
    for url in (f"/search/?concept.{purposes.name}=Troubleshooting", f"{theirs}?concept=Troubleshooting"):
        page = visitor.get(url)
        sections = [
            each for each in html(page).css("#filters section") if "attributes" not in each.css_first("h2").text()
        ]
        assert len(sections) == 2
        for link in (section.css("a.count")[-1] for section in sections):
            assert text(visitor.get(urljoin(url, link.attributes["href"])), "#total").split()[0] == link.text()


def test_a_project_that_the_visitor_is_not_signed_in_to_shows_nowhere(sites, purposes, shop, filed):
    first, other = sites
    other.user("admin", "namesake")
    visitor = first.signed_in("admin", "namesake")
    page = visitor.get(f"/search/?concept.{purposes.name}=Troubleshooting")
    assert text(page, "#total") == f"{len(filed)} documents"
    assert purposes.name not in visitor.get("/search/").text and "Purposes" not in page.text
    assert visitor.get(f"{mount_of(purposes.name)}/search/").status_code == 303
    refusals = [visitor.get(f"/api/search?also={name}").text.replace(name, "") for name in (purposes.name, "absent")]
    assert refusals[0] == refusals[1] and "no other project" in refusals[0]


def test_a_program_reads_both_with_a_token_of_each(sites, purposes):
    tokens = [site.access.make_token(site.user("reader", "program"), "tests") for site in sites]
    url = f"/api/search?also={purposes.name}&concept={purposes.name}:Troubleshooting"
    program = sites[0].stranger()
    assert program.get(url, headers={"Authorization": f"Bearer {tokens[0]}"}).status_code == 404
    found = program.get(url, headers={"Authorization": f"Bearer {','.join(tokens)}"}).json
    assert found["also"][0]["facets"]["concepts"][0]["count"] > found["total"] > 0


def test_a_form_of_one_project_is_refused_by_the_other_and_signing_out_leaves_both(sites, purposes):
    visitor, theirs = in_both(sites, "two-tabs"), mount_of(purposes.name)
    assert html(visitor.get("/search/")).css_first(".projects a").attributes["href"] == f"{theirs}/"
    assert visitor.get(f"/switch?project={purposes.name}").location == f"{theirs}/"
    assert visitor.submit(f"{theirs}/sign-out").status_code == 400
    visitor.submit("/sign-out")
    assert visitor.get(f"{theirs}/search/").status_code == 303


def test_an_empty_page_names_a_filter_only_if_there_is_one(sites):
    visitor = sites[0].signed_in("reader")
    assert "filter" not in text(visitor.get("/search/?q=zzzqqq"), ".empty")
    assert "take a filter away" in text(visitor.get("/search/?q=zzzqqq&concept=Kitchen"), ".empty")
