import json
import socket

import pytest
from click.testing import CliRunner

from rubricator import Tally, sample
from rubricator.cli import main
from support.projects import json_lines, write_lines


def one_line_error(result):
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    return result.stderr


def test_train_ends_with_what_each_error_rate_would_file(cli, trained):
    lines = cli(trained, "train", sample.EXAMPLES).stdout.splitlines()
    assert lines[0] == "Read 220 records: 220 known already."
    assert [line.split()[0] for line in lines[-4:]] == ["2%", "5%", "10%", "20%"]


def test_classify_reads_standard_input_and_keeps_the_order(cli, trained):
    lines = '{"id": "b", "text": "My dishwasher leaves the plates dirty"}\n{"id": "a", "text": ""}\n'
    first, second = json_lines(cli(trained, "classify", "-", input=lines).stdout)
    assert (list(first), first["id"], first["rubric"]["lvl1"]) == (["id", "rubric"], "b", "Kitchen > Dishwashers")
    assert second["rubric"]["status"] == "unfiled"


def test_explain_names_the_deciding_words(cli, trained):
    (line,) = json_lines(cli(trained, "classify", "-", "--explain", input='{"text": "The dishwasher leaks"}').stdout)
    assert any("dishwash" in each["word"] for each in line["explanation"]["concept"]["words"])


def test_a_rejected_record_is_named_on_standard_error_and_fails_the_run(cli, trained, unique, tmp_path):
    file = write_lines(tmp_path / "mixed.jsonl", [{"text": "oven"}, "{oops", {"text": "hob"}])
    result = cli(trained, "ingest", file, "--index", unique("mixed"), "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["read"], report["indexed"], report["rejected"]) == (1, 3, 2, 1)
    assert "mixed.jsonl:2: " in result.stderr
    assert '2 records had no "id"' in result.stderr


def test_evaluate_counts_what_it_left_out_and_never_writes_over_data(cli, trained, tmp_path):
    file = write_lines(tmp_path / "test.jsonl", [{"text": "The oven is cold", "categories": "Ovens"}, {"text": "x"}])
    assert cli(trained, "evaluate", "--report", file, file).exit_code == 2
    result = cli(trained, "evaluate", file, "--json")
    assert (json.loads(result.stdout)["unknown"], result.stderr) == (0, "Left out 1 record without a label.\n")


def test_records_from_python_may_have_empty_cells_but_must_be_dictionaries(trained):
    nan, rejections = float("nan"), []
    (found,) = trained.classify([7, {"id": nan, "title": nan, "text": "oven"}], tally=Tally(rejections.append))
    assert found.rubric == trained.classify_text("oven")
    assert list(map(str, rejections)) == ["record:1: a record must be a dictionary, not int"]


def test_search_and_ask_print_the_contracts_json(cli, trained, articles):
    found = json.loads(cli(trained, "search", "leak", "--index", articles, "--concept", "Kitchen", "--json").stdout)
    assert (list(found), found["total"] > 0, "id" in found["hits"][0]) == (["total", "hits", "facets"], True, True)
    questions = '{"question": "How do I install a dishwasher?"}\n'
    (answer,) = json_lines(cli(trained, "ask", "--file", "-", "--index", articles, input=questions).stdout)
    assert (answer["concept"], answer["attribute"], bool(answer["hits"])) == ("Dishwashers", "installation", True)


def test_a_documents_text_cannot_steer_the_terminal(cli, trained, unique):
    trained.ingest([{"title": "[red]oven\x1b[2J", "text": "oven"}], index := unique("odd"))
    assert "[red]oven\ufffd[2J" in cli(trained, "search", "oven", "--index", index).stdout


def test_exported_concepts_import_as_they_were(cli, trained, project):
    exported = cli(trained, "concepts", "export").stdout
    assert cli(project, "concepts", "import", "-", input=exported).exit_code == 0
    assert cli(project, "concepts", "export").stdout == exported
    one_concept = exported.splitlines()[0]
    refused = cli(project, "concepts", "import", "-", "--remove-missing", input=one_concept)
    assert (refused.exit_code, len(project.concepts.taxonomy())) == (1, 30)
    assert "Kitchen > Dishwashers\n" in refused.stderr


def test_evaluate_exits_with_1_beyond_a_limit_and_still_reports(cli, trained):
    kept = cli(trained, "evaluate", sample.EXAMPLES, "--max-wrong", "10%", "--min-filed", "0.3", "--json")
    measures = json.loads(kept.stdout)["measures"]
    assert kept.exit_code == 0
    missed = cli(trained, "evaluate", sample.EXAMPLES, "--min-filed", measures["filed"] - 1e-9, "--min-f1", 1, "--json")
    assert (missed.exit_code, missed.stdout) == (1, kept.stdout)
    assert "Beyond --min-f1 1:" in missed.stderr and "--min-filed" not in missed.stderr


def test_a_limit_on_what_was_not_measured_is_not_kept(cli, trained):
    nonsense = json.dumps({"text": "zzz", "categories": [["Kitchen"]]})
    result = cli(trained, "evaluate", "-", "--max-wrong", "5%", "--min-attribute-accuracy", "0", input=nonsense)
    assert (result.exit_code, result.stderr.count("could not be measured")) == (1, 2)


@pytest.mark.parametrize("bound", ["5", "-1", "nan", "many"])
def test_a_limit_that_is_no_share_is_wrong_usage(cli, trained, bound):
    assert cli(trained, "evaluate", sample.EXAMPLES, "--max-wrong", bound).exit_code == 2


def test_evaluate_writes_a_page_in_which_labels_stay_text(cli, trained, tmp_path):
    odd = [{"text": "The dishwasher leaves plates dirty", "categories": [["<script>"]], "attribute": "installation"}]
    files = sample.EXAMPLES, write_lines(tmp_path / "odd.jsonl", odd)
    result = cli(trained, "evaluate", *files, "--compare", "--report", tmp_path / "report.html")
    assert "220 of the documents are examples" in result.stderr
    assert result.output.startswith("Wrote ")
    assert all(name in result.stdout for name in ("parent-support", "each level alone", "learner only"))
    page = (tmp_path / "report.html").read_text()
    assert ("<polyline" in page, "&lt;script" in page, "<script" in page) == (True, True, False)


def test_everyday_mistakes_get_one_clear_line(cli, project, trained, articles, tmp_path):
    (empty := tmp_path / "empty.jsonl").touch()
    assert "no published model yet" in one_line_error(cli(project, "classify", sample.ARTICLES))
    assert "empty" in one_line_error(cli(project, "train", empty))
    assert "empty" in one_line_error(cli(trained, "ingest", empty, "--index", articles))
    assert "absent.csv" in one_line_error(cli(trained, "classify", tmp_path / "absent.csv"))
    assert '"Boats"' in one_line_error(cli(trained, "search", "--index", articles, "--concept", "Boats"))


@pytest.mark.parametrize("before", [True, False])
def test_an_absent_engine_gets_one_line_without_the_password(before):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = ["--url", f"http://me:hunter2@127.0.0.1:{reserved.getsockname()[1]}"]
        message = one_line_error(CliRunner().invoke(main, [*url, "train"] if before else ["train", *url]))
    assert "127.0.0.1" in message
    assert "hunter2" not in message


@pytest.mark.parametrize("arguments", [["classify"], ["train", "--error-rate", "5"], ["train", "--strategy", "x"]])
def test_wrong_usage_exits_with_2(arguments):
    assert CliRunner().invoke(main, arguments).exit_code == 2


def test_the_demo_can_be_run_again_but_leaves_a_real_project_alone(cli, project, trained):
    first, second = (cli(project, "demo", "--no-serve", "--project", project.name).stdout for _ in range(2))
    assert ("Published the model" in first, "Published" in second, "302 indexed" in second) == (True, False, True)
    assert "in use" in one_line_error(cli(trained, "demo", "--no-serve", "--project", trained.name))


def test_an_exports_format_follows_the_files_ending(cli, trained, tmp_path):
    cli(trained, "concepts", "export", "--output", tmp_path / "concepts.ttl")
    assert "skos:prefLabel" in (tmp_path / "concepts.ttl").read_text()


def test_a_terminal_that_lacks_a_character_gets_its_code():
    result = CliRunner(charset="latin-1").invoke(main, ["groups", "--help"])
    assert result.exit_code == 0
    assert "\\u03b1-group" in result.stdout
