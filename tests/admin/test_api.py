"""The JSON API on the trained sample. Every reply is also checked against the OpenAPI document."""

import json
from dataclasses import replace
from io import BytesIO
from threading import Event
from zipfile import ZipFile

import pytest
from jsonschema import Draft202012Validator

from rubricator.store.attachments import ATTACHMENTS
from rubricator.workflows.jobs import Jobs, Outcome
from rubricator_admin.pages.api import RESOURCES
from support.sites import text

DISHWASHER = {"title": "Dishwasher does not drain", "text": "Water stays in the built-in dishwasher. Clean its filter."}
ROUTES = [route for resource in RESOURCES for route in resource.routes]


class Program:
    """`api("POST /rules", body, 201, name=value)` gives the reply's JSON. Keywords go into the query string."""

    def __init__(self, site, role, name=None, teams=()):
        self.client = site.with_token(role, name, teams)
        self._urls = site.app.url_map.bind("localhost")
        self._document = self.client.get("/api/openapi.json").json
        self._routes = {f"api.{route.view.__name__}": route for route in ROUTES}

    def __call__(self, request, body=None, expect=None, /, **query):
        method, path = request.split(" /")
        response = self.client.open(f"/api/{path}", method=method, json=body, query_string=query)
        assert response.status_code == expect if expect else response.status_code < 300, response.text
        route = self._routes[self._urls.match(f"/api/{path}", method)[0]]
        described = self._document["paths"][route.path][method.lower()]["responses"][str(response.status_code)]
        if "$ref" in described:
            described = self._document["components"]["responses"][str(response.status_code)]
        if response.status_code == 204:
            return None
        if schema := described["content"][response.mimetype].get("schema"):
            Draft202012Validator(schema | {"components": self._document["components"]}).validate(response.json)
            return response.json["error"] if response.status_code >= 400 else response.json
        return response.data

    def undo_latest(self):
        return self(f"POST /history/{self('GET /history', size=1)['items'][0]['id']}/undo")


@pytest.fixture(scope="module")
def api(site):
    return Program(site, "editor")


@pytest.fixture(scope="module")
def ada(site):
    return Program(site, "reader", "ada", ["law"])


@pytest.fixture(scope="module")
def bob(site):
    return Program(site, "reader", "bob")


def ids(items, name="id"):
    return [each[name] for each in items]


def contents(dossier):
    return {folder["name"]: ids(folder["entries"], "document") for folder in dossier["folders"] if folder["entries"]}


class TestRequests:
    @pytest.mark.parametrize(
        ("request_line", "body", "query", "named"),
        [
            ("POST /concepts", {"label": "Fans", "colour": "red"}, {}, "`colour`"),
            ("POST /concepts", {"label": 5}, {}, "$.label"),
            ("POST /concepts", {}, {}, "`label`"),
            ("POST /concepts", {"label": "x" * 2001}, {}, "$.label"),
            ("POST /clusters", {"profile": {"cut": "high"}}, {}, "$.profile.cut"),
            ("POST /classify", ["/a/file.jsonl"], {}, "$[0]"),
            ("POST /classify", [DISHWASHER] * 1001, {}, "1000"),
            ("POST /classify", {"txt": "a dishwasher"}, {}, '"text"'),
            ("POST /classify", {"text": {"en": "a dishwasher"}}, {}, '"text"'),
            ("POST /classify", DISHWASHER, {"error_rate": "nan"}, "$.error_rate"),
            ("POST /classify", DISHWASHER, {"strategy": "guess"}, "strategy"),
            ("GET /search", None, {"query": "oven"}, "`query`"),
            ("GET /search", None, {"size": "many"}, "$.size"),
            ("GET /search", None, {"q": ["oven", "hob"]}, "$.q"),
            ("GET /history", None, {"offset": 10_000}, "`offset`"),
            ("GET /me", None, {"name": "ada"}, "`name`"),
            ("DELETE /rules/any", {"revision": "old"}, {}, "query string"),
        ],
    )
    def test_a_wrong_request_gets_400_naming_the_field(self, api, request_line, body, query, named):
        assert named in api(request_line, body, 400, **query)

    @pytest.mark.parametrize(
        "data",
        [b"{", b'{"text": "\xff"}', b'{"text": "\\ud800"}', b"[" * 10**5, b'{"text":%s1%s}' % (b"[" * 60, b"]" * 60)],
        ids=["cut off", "not UTF-8", "half a character", "endless", "too deep"],
    )
    def test_a_broken_body_gets_400(self, api, data):
        response = api.client.post("/api/classify", data=data, content_type="application/json")
        assert (response.status_code, list(response.json)) == (400, ["error"])

    def test_a_body_may_begin_with_a_byte_order_mark(self, api):
        data = json.dumps(DISHWASHER).encode("utf-8-sig")
        response = api.client.post("/api/classify", data=data, content_type="application/json")
        assert response.json == api("POST /classify", DISHWASHER)

    def test_a_form_is_refused_with_the_way_out(self, api):
        response = api.client.post("/api/classify", data=DISHWASHER)
        assert response.status_code == 415
        assert "application/json" in response.json["error"]

    def test_no_body_reaches_an_index_that_is_not_attached(self, api, site):
        own = site.project.workspace.collection(ATTACHMENTS).index
        bodies = {
            "POST /clusters": {},
            "POST /dossiers": {"title": "Inside"},
            "POST /rule-trials": {"concept": "Ovens", "pattern": "oven"},
            "POST /seeds/labels": {"attribute": "care", "documents": ["1"]},
            "PUT /notes": {"document": "1", "comment": "seen"},
        }
        for request_line, body in bodies.items():
            assert "is attached" in api(request_line, body | {"index": own}, 404)

    def test_of_several_indices_one_must_be_named(self, api, site, articles):
        attachments = site.project.workspace.collection(ATTACHMENTS)
        attachments.put(replace(attachments.get(articles), index="another"))
        try:
            assert articles in api("GET /search", None, 400)
            assert api("GET /search", index=articles)["total"]
        finally:
            attachments.delete("another")

    def test_an_empty_project_answers_or_says_what_it_lacks(self, empty_site):
        admin = empty_site.with_token("admin")
        for route in ROUTES:
            if route.method == "GET":
                assert admin.get(route.path).status_code in (200, 400, 404), route.path
        assert admin.get("/api/concepts").json == {"total": 0, "items": []}
        assert "no published model" in admin.post("/api/classify", json=DISHWASHER).json["error"]

    def test_the_page_lists_the_routes_of_ones_role(self, ada, api):
        for_readers = text(ada.client.get("/api/"))
        assert "/api/search" in for_readers
        assert "/api/rules" not in for_readers
        assert "/api/rules" in text(api.client.get("/api/"))


class TestReading:
    def test_a_document_gets_the_same_rubric_alone_and_in_a_batch(self, ada, site):
        alone = ada("POST /classify", DISHWASHER | {"id": 7, "price": 3})
        assert (alone["id"], alone["rubric"]) == ("7", site.project.classify_text(**DISHWASHER))
        assert "dishwashers" in alone["rubric"]["path"]
        batch = ada("POST /classify", [{"id": "empty"}, DISHWASHER | {"id": 7}])
        assert (batch[0]["rubric"]["status"], batch[1]) == ("unfiled", alone)

    def test_only_editors_get_explanations(self, api, ada):
        assert api("POST /classify", DISHWASHER, explain="true")["explanation"]["concept"]["words"]
        assert "editor" in ada("POST /classify", DISHWASHER, 403, explain="true")

    def test_a_search_keeps_to_its_concepts_and_counts_facets(self, ada):
        found = ada("GET /search", q="water", concept=["Dishwashers", "Kitchen > Cooking"], size=100)
        assert found["total"] == len(found["hits"]) > 0
        assert all({"dishwashers", "cooking"} & set(hit["rubric"]["path"]) for hit in found["hits"])
        assert sum(each["count"] for each in found["facets"]["concepts"]) > found["total"]
        assert "water" in json.dumps(ada("GET /document", document=found["hits"][0]["id"])).lower()

    def test_broader_gives_what_backed_off_above_a_concept(self, api, site, articles):
        rubric = {"status": "backed-off", "concept": "cooking", "path": ["kitchen", "cooking"], "guess": "hobs"}
        site.project.client.index(index=articles, id="unsure", document={"rubric": rubric}, refresh=True)
        assert "unsure" in ids(api("GET /review", status="backed-off", concept="Cooking")["items"])
        assert "unsure" in ids(api("GET /search", concept="Ovens", broader="all")["hits"])
        assert "unsure" not in ids(api("GET /search", concept="Ovens", broader="likely")["hits"])
        site.project.client.delete(index=articles, id="unsure", refresh=True)

    def test_a_question_is_read_as_a_concept_and_an_attribute(self, ada):
        answer = ada("GET /ask", q="How do I install a dehumidifier?")
        assert (answer["concept"], answer["attribute"]) == ("Dehumidifiers", "installation")
        assert ada("GET /ask", q="How do I install a dehumidifier?", ignore="concept")["concept"] is None

    def test_given_results_are_clustered(self, ada):
        texts = ["jaguar sports car engine"] * 3 + ["jaguar wild cat jungle"] * 3
        results = [{"id": number, "text": each} for number, each in enumerate(texts)]
        made = ada("POST /clusters/results", {"query": "jaguar", "results": results})
        assert sorted(ids(made["clusters"], "ids")) == [["0", "1", "2"], ["3", "4", "5"]]

    def test_a_search_is_clustered_by_the_callers_own_profile(self, ada, bob):
        ada("PATCH /profile", {"algorithm": "metadata", "weights": {"stc": 4}})
        assert ada("PATCH /profile", {"weights": {"ahc": 0}})["weights"] == {"stc": 4, "ahc": 0}
        search = {"query": {"concepts": ["Ovens"]}}
        assert ids(ada("POST /clusters", search)["clusters"], "label") == ["Ovens"]
        assert bob("POST /clusters", search)["algorithm"] == "ahc"
        ada("DELETE /profile")
        assert ada("GET /profile") == bob("GET /profile")
        assert "rubric.attribute" in ada("GET /clusters/keyword-fields")["items"]

    def test_a_banned_label_names_no_cluster(self, api):
        search = {"query": {"text": "water"}}
        label = api("POST /clusters", search)["clusters"][0]["label"]
        api("POST /banned-labels", {"label": label})
        assert label not in ids(api("POST /clusters", search)["clusters"], "label")
        api("DELETE /banned-labels", label=label)
        assert api("GET /banned-labels")["items"] == []

    def test_a_note_is_private_until_shared_and_replaced_only_by_revision(self, ada, bob):
        written = {"document": "help-002", "keywords": [{"text": "leak"}]}
        note = ada("PUT /notes", written)
        assert bob("GET /notes")["items"] == []
        assert "`reader`" in bob("PUT /notes", written | {"reader": "ada"}, 400)
        ada("PUT /notes", written, 409)
        shared = ada("PUT /notes", written | {"sharing": "everyone", "revision": note["revision"]})
        assert bob("GET /notes", document="help-002")["items"] == [shared]
        bob("DELETE /notes", None, 404, document="help-002")
        ada("DELETE /notes", document="help-002")

    def test_an_editors_link_shows_at_both_ends_until_rejected(self, api, ada):
        link = {"document": "help-002", "relation": "amends", "target": "help-007"}
        api("PUT /references", link | {"effective": "2025-01-01"})
        assert ids(ada("GET /references", document="help-007")["incoming"], "document") == ["help-002"]
        api("DELETE /references", **link)
        assert ada("GET /references", document="help-002")["outgoing"] == []


class TestDossiers:
    @pytest.fixture
    def path(self, ada):
        made = ada("POST /dossiers", {"title": "Leaks / <b>é</b>"}, 201)
        ada(f"POST /dossiers/{made['id']}/documents", {"documents": ["help-002", "help-007"]})
        yield f"/dossiers/{made['id']}"
        ada(f"DELETE /dossiers/{made['id']}")

    def test_others_see_a_dossier_only_once_shared_and_cannot_change_it(self, ada, bob, api, path):
        for other in (bob, api):
            assert other("GET /dossiers")["items"] == []
            other(f"GET {path}/export", None, 404)
        ada(f"PUT {path}/sharing", {"sharing": "everyone"})
        assert ids(bob("GET /dossiers")["items"], "size") == [2]
        bob(f"DELETE {path}/documents", None, 403, document="help-002")
        bob(f"DELETE {path}", None, 403)

    def test_what_was_taken_out_of_a_dossier_is_not_shared(self, ada, bob, path):
        ada(f"POST {path}/comments", {"document": "help-007", "text": "Between us"}, 201)
        ada(f"DELETE {path}/documents", document="help-007")
        ada(f"PUT {path}/sharing", {"sharing": "everyone"})
        assert "Between us" not in json.dumps([bob(f"GET {path}"), bob(f"GET {path}/view"), bob(f"POST {path}/visit")])

    def test_a_heading_changes_only_by_revision(self, ada, path):
        seen = {"revision": ada(f"GET {path}")["revision"]}
        assert ada(f"PATCH {path}", seen | {"title": "Hoses"})["title"] == "Hoses"
        ada(f"PATCH {path}", seen | {"title": "Taps"}, 409)

    def test_documents_and_folders_are_arranged(self, ada, path):
        ada(f"POST {path}/documents/rank", {"document": "help-007", "rank": 5})
        assert contents(ada(f"POST {path}/documents/sort", {"order": "rank"})) == {"": ["help-007", "help-002"]}
        ada(f"POST {path}/folders", {"name": "a/b"})
        ada(f"POST {path}/documents/move", {"document": "help-002", "folder": "a/b"})
        ada(f"POST {path}/folders/move", {"name": "a/b", "position": 0}, 400)
        moved = ada(f"POST {path}/folders/move", {"name": "a/b", "position": 1})
        assert moved["folders"][1]["name"] == "a/b"
        renamed = ada(f"POST {path}/folders/rename", {"name": "a/b", "new_name": "Hoses"})
        assert contents(renamed) == {"": ["help-007"], "Hoses": ["help-002"]}
        ada(f"DELETE {path}/folders", name="Hoses")
        assert contents(ada(f"DELETE {path}/documents", document="help-007")) == {"": ["help-002"]}

    def test_clusters_become_folders_and_their_search_is_watched(self, ada, path):
        search = {"query": {"concepts": ["Cooking"]}, "profile": {"algorithm": "metadata"}}
        dossier = ada(f"POST {path}/clusters", search | {"labels": ["Ovens"]})
        assert list(contents(dossier)) == ["", "Ovens"]
        ada(f"POST {path}/searches", {"query": {"text": "hose"}, "size": 0})
        assert ids(ada(f"DELETE {path}/searches/{dossier['searches'][0]['id']}")["searches"], "text") == ["hose"]

    def test_a_visit_tells_of_a_colleagues_comment(self, site, ada, path):
        colleague = Program(site, "reader", "cy", ["law"])
        ada(f"PUT {path}/sharing", {"sharing": "team"})
        comment = colleague(f"POST {path}/comments", {"document": "help-002", "text": "Start here"}, 201)
        assert ids(ada(f"POST {path}/visit")["news"]["developments"], "description") == ["Comment by cy"]
        ada(f"POST {path}/seen")
        assert ada(f"POST {path}/visit")["news"]["developments"] == []
        colleague(f"DELETE {path}/comments/{comment['id']}", document="help-002")
        assert ada(f"GET {path}/view")["sections"][0]["items"][0]["entry"]["comments"] == []

    def test_a_dossier_is_exported_in_each_format(self, ada, path):
        title = b"The adapter pops off the tap"
        assert title in ada(f"GET {path}/export")
        assert title in ada(f"GET {path}/export", format="markdown")
        assert title in ZipFile(BytesIO(ada(f"GET {path}/export", format="docx"))).read("word/document.xml")
        assert "docx" in ada(f"GET {path}/export", None, 400, format="pdf")


class TestCurating:
    def test_concepts_are_listed_and_found(self, ada, api):
        assert ada("GET /concepts", size=1)["total"] == len(api("GET /concepts")["items"])
        assert ids(ada("GET /concepts", under="Dishwashers")["items"])[0] == "dishwashers"
        assert ada("GET /concepts", q="tabletop dish")["items"][0]["path"][-1] == "Countertop dishwashers"
        assert api("GET /concept/terms", concept="Ovens")["items"]

    def test_a_draft_concept_is_hidden_from_readers_and_edited_by_revision(self, api, ada):
        made = api("POST /concepts", {"label": "Toasters", "parent": "Kitchen"}, 201)
        ada("GET /concept", None, 404, concept=made["id"])
        seen = {"concept": made["id"], "revision": made["revision"]}
        assert api("PATCH /concept", seen | {"parents": []})["path"] == ["Toasters"]
        api("PATCH /concept", seen | {"label": "Grills"}, 409)
        api("DELETE /concept", None, 409, **seen)
        assert "Toasters" in api("POST /concept/merge", {"concept": made["id"], "into": "Ovens"})["synonyms"]
        api.undo_latest()
        api("DELETE /concept", concept=made["id"])
        assert api("GET /concepts", q="Toasters")["items"] == []

    def test_concepts_are_imported_as_they_are_exported_and_may_have_a_uri(self, api):
        records = [json.loads(line) for line in api("GET /concepts/export").splitlines()]
        new = {"id": "https://example.org/c#1", "path": ["Garden"]}
        assert len(api("POST /concepts/import", {"concepts": [*records, new]})["changes"]) == 1
        assert api("GET /concept", concept=new["id"])["label"] == "Garden"
        api.undo_latest()

    def test_examples_are_added_all_or_none_and_removed(self, api):
        before = api("GET /examples", size=0)["total"]
        good = {"id": "0", "text": "The grill smokes.", "categories": [["Kitchen", "Cooking", "Ovens"]]}
        assert "record" in api("POST /examples", {"examples": [good, {"text": {"a": 1}}]}, 400)
        assert api("POST /examples", {"examples": [good]})["added"] == 1
        key = api("GET /examples", concept="Ovens", size=1)["items"][0]["key"]
        api(f"DELETE /examples/{key}")
        api(f"DELETE /examples/{key}", None, 404)
        assert api("GET /examples", size=0)["total"] == before

    def test_a_rule_is_tried_saved_and_never_overwritten_unseen(self, api, articles):
        rule = {"concept": "Ovens", "pattern": "oven"}
        assert "character" in api("POST /rule-trials", rule | {"pattern": "(oven"}, 400)
        assert api("POST /rule-trials", rule | {"index": articles})["impact"]["matched"]
        made = api("POST /rules", rule, 201)
        api("POST /rules", rule | {"effect": "never"}, 409)
        path, seen = f"/rules/{made['id']}", {"revision": made["revision"]}
        api(f"PUT {path}", rule | seen | {"effect": "always"})
        api(f"PUT {path}", rule | seen, 409)
        assert api(f"GET {path}")["effect"] == "always"
        assert ids(api("GET /rules", concept="Ovens")["items"]) == [made["id"]]
        api(f"DELETE {path}")

    def test_suggested_rules_are_for_the_named_target(self, api):
        found = api("POST /rule-suggestions", {"attribute": "installation", "size": 2})["items"]
        assert {each["rule"]["target"] for each in found} == {"installation"}

    def test_groups_are_declared_split_and_merged(self, api):
        group = api("POST /groups", {"name": "Trial", "concepts": ["Ovens", "Dehumidifiers"]}, 201)
        api("POST /groups", {"name": "trial"}, 409)
        seen = {"name": "Trial", "revision": group["revision"]}
        assert api("PATCH /groups", seen | {"attributes": ["installation"]})["attributes"] == ["installation"]
        api("POST /groups/split", seen | {"new_name": "Hot", "concepts": ["Ovens"]}, 409)
        api("POST /groups/split", {"name": "Trial", "new_name": "Hot", "concepts": ["Ovens"]})
        assert len(api("POST /groups/merge", {"name": "Hot", "into": "Trial"})["concepts"]) == 2
        api("POST /groups/leave", {"name": "Trial", "concepts": ["Ovens"]})
        assert api("GET /groups/grid", group="Trial")["total"] == 1
        api("DELETE /groups", name="Trial")
        proposal = api("GET /groups/proposals")["items"][0]
        api("POST /groups/accept", {"name": proposal["name"], "new_name": "Taken", "revision": proposal["revision"]})
        assert "Taken" in ids(api("GET /groups")["items"], "name")

    def test_a_seeds_documents_are_labelled_and_the_attribute_renamed(self, api):
        assert len(api("GET /seeds", size=2)["items"]) <= 2
        assert api("GET /seeds/attributes", concept="Ovens", count=2)["total"] == 2
        chosen = ids(api("GET /seeds/documents", concept="Ovens", size=2)["items"])
        assert api("POST /seeds/labels", {"attribute": "recipes", "documents": chosen}) == {"labelled": 2}
        api("POST /attributes/rename", {"name": "recipes", "new_name": "baking"})
        assert {each["name"]: each["examples"] for each in api("GET /attributes")["items"]}["baking"] == 2
        api.undo_latest()

    def test_pins_and_cues_change_answers_at_once(self, api):
        pin = {"concept": "Dehumidifiers", "attribute": "installation", "document": "help-007"}
        api("PUT /pins", pin)
        cues = api("PATCH /cues", {"attribute": "installation", "add": ["commission"]})
        assert cues == api("GET /cues")
        assert api("GET /ask", q="commission a dehumidifier")["hits"][0]["id"] == "help-007"
        api("DELETE /pins", **pin)
        assert api("GET /pins")["items"] == []

    def test_a_correction_reaches_the_document_and_the_classifier_until_undone(self, api, articles):
        before = api("GET /document", document="help-007")
        case = api("GET /review/case", document="help-007")
        correction = {"document": "help-007", "concepts": ["Ovens"], "revision": case["revision"]}
        decision = api("PUT /corrections", correction)
        api("PUT /corrections", correction | {"concepts": []}, 409)
        assert api("GET /document", document="help-007")["rubric"]["concept"] == "ovens"
        assert api("POST /classify", before, index=articles)["rubric"]["status"] == "editor"
        api(f"POST /history/{decision['entry']}/undo")
        assert api("GET /document", document="help-007")["rubric"]["guess"] == before["rubric"]["guess"] != "ovens"
        assert api("GET /document", document="help-007")["rubric"]["status"] != "editor"

    def test_a_spot_check_counts_towards_the_live_rate(self, api):
        case = api("GET /spot-checks/next")
        api("POST /spot-checks", {"document": case["id"], "concepts": ["Ovens"], "revision": case["revision"]})
        assert api("GET /spot-checks")["verdicts"] == {"total": 1, "undecided": 0}
        api.undo_latest()

    def test_the_queue_is_answered_in_one_change_and_exported(self, api):
        before, judged = api("GET /review/progress")["answers"], api("GET /judgements").splitlines()
        queued = api("POST /review/next", {"size": 6})["items"]
        answers = [{"id": each["id"], "categories": [each["shortlist"][0]["path"]]} for each in queued]
        assert "no concept" in api("POST /review/answers", {"answers": [answers[0] | {"categories": ["Zebu"]}]}, 400)
        counts = api("POST /review/answers", {"answers": answers})
        assert (counts["recorded"], counts["random"]) == (6, ids(queued, "reason").count("random"))
        assert api("GET /review/progress")["answers"] == before + 6
        exported = set(api("GET /judgements").splitlines()) - set(judged)
        assert {json.loads(line)["id"] for line in exported} >= set(ids(queued))
        api.undo_latest()

    def test_a_model_is_trained_in_the_background_compared_published_and_rolled_back(self, api, site):
        old = api("GET /status")["model"]
        api("POST /rules", {"concept": "Ovens", "pattern": "router", "effect": "always"}, 201)
        assert api("GET /changes")["items"]
        assert api("POST /train", None, 202)["author"] == "editor"
        site.finished_job()
        new = api("GET /job")["outcome"]["model"]
        assert api("GET /models")["publication"]["model"] == old != new
        assert api(f"GET /models/{new}")["changes"]
        assert api(f"GET /models/{new}/moves")["moves"]
        assert api("POST /classify", {"text": "router"}, model=new)["rubric"]["concept"] == "ovens"
        api(f"POST /models/{new}/publish", {"replacing": old})
        assert api("POST /roll-back", {"replacing": new})["publication"]["model"] == old
        api("POST /roll-back", {"replacing": new}, 409)

    def test_training_waits_its_turn(self, api, site):
        release = Event()
        thread = Jobs(site.project.workspace).start("Waiting", lambda tally: release.wait() and Outcome("Waited"))
        try:
            assert "Waiting" in api("POST /train", None, 409)
        finally:
            release.set()
            thread.join()

    def test_settings_change_only_by_revision(self, site):
        admin = Program(site, "admin")
        seen = {"revision": admin("GET /settings")["revision"]}
        assert admin("PATCH /settings", seen | {"error_rate": 0.1})["error_rate"] == 0.1
        admin("PATCH /settings", seen | {"error_rate": 0.2}, 409)
        admin.undo_latest()

    def test_a_caller_learns_who_they_are_and_how_the_index_stands(self, api, ada, articles):
        assert ada("GET /me").items() >= {"name": "ada", "teams": ["law"], "indices": [articles]}.items()
        assert api("GET /status/documents")["total"] == api("GET /status")["indices"][0]["documents"] > 0
