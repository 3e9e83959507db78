"""A model that is much worse than the published one goes live only by force."""

import random
from dataclasses import replace

import pytest

from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.training import fit_model
from rubricator.errors import InputError, WorseModelError
from rubricator.workflows.figures import read_error_rate
from rubricator.workflows.regressions import regression
from support.manuals import articles, products, record
from support.projects import write_lines

EXAMPLES = articles(range(6), 12)


def shuffled(field):
    labels = [getattr(each, field) for each in EXAMPLES]
    random.Random(1).shuffle(labels)
    return [replace(each, **{field: label}) for each, label in zip(EXAMPLES, labels, strict=True)]


def fitted(examples=EXAMPLES, **others):
    return fit_model(TrainingSet(products(6), examples, **others))


@pytest.fixture(scope="module")
def good():
    return fitted()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"examples": shuffled("concepts")}, "it files"),
        ({"examples": shuffled("attribute")}, "it gives an attribute to"),
        ({"examples": []}, "no held-out examples"),
        ({"rules": [Rule("concept", "p0", "technician OR discount", "always")]}, "it errs on"),
        ({"rules": [Rule("attribute", "prices", "technician", "always")]}, "a wrong attribute"),
    ],
)
def test_a_model_that_files_far_less_or_errs_clearly_more_is_a_regression(good, changes, reason):
    assert reason in regression(good, fitted(**changes))


def test_a_stricter_rate_or_a_few_examples_less_is_no_regression(good):
    assert regression(good, good.with_settings(Settings(error_rate=0.0001))) is None
    assert regression(good, fitted(articles(range(6), 10))) is None


def test_a_model_that_promised_nothing_is_not_defended(good):
    assert regression(good.with_settings(Settings(error_rate=0.0001)), fitted(shuffled("concepts"))) is None


def test_a_much_worse_model_is_kept_but_published_only_by_force(project, cli, tmp_path):
    live = project.train(map(record, EXAMPLES)).model
    bad = write_lines(tmp_path / "shuffled.jsonl", map(record, shuffled("concepts")))
    refused = cli(project, "train", bad, "--replace")
    worse = project.models.all()[0].info.id
    assert (refused.exit_code, project.workspace.published_id()) == (1, live)
    assert "kept but not published, because at an error rate of 5% it files" in refused.stderr
    assert f"rubricator models publish {worse} --force" in refused.stderr
    assert cli(project, "models", "publish", worse).exit_code == 1
    with pytest.raises(WorseModelError) as raised:
        project.train()
    assert raised.value.model == worse != live

    assert cli(project, "train", "--force").exit_code == 0
    assert project.workspace.published_id() == worse
    assert f"Published the model {worse}, though" in project.history.entries().items[0].summary
    assert project.models.roll_back() == live


@pytest.mark.parametrize(
    ("typed", "per_cent", "rate"),
    [("50%", True, 0.5), ("2,5 %", False, 0.025), ("0.5", True, 0.005), ("0.5", False, 0.5), ("1e-2", False, 0.01)],
)
def test_an_error_rate_may_be_typed_with_its_sign(typed, per_cent, rate):
    assert read_error_rate(typed, per_cent=per_cent) == rate


@pytest.mark.parametrize("typed", ["5", "100%", "0%", "-1%", "nan", "five", ""])
def test_a_wrong_error_rate_gets_an_example(typed):
    with pytest.raises(InputError, match=r"as in 5% or 0\.05"):
        read_error_rate(typed)


def test_the_shell_takes_an_error_rate_in_per_cent(project, cli):
    project.concepts.add("Ovens")
    cli(project, "train", "--error-rate", "10%")
    assert project.settings.error_rate == 0.1
