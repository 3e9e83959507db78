import pytest

from rubricator.core.links.settings import LinkPattern, LinkSettings
from rubricator.core.rules.regex_cost import regex_cost
from rubricator.errors import InputError
from rubricator.store.kinds import RULES
from rubricator.workflows.editing.configuring import change_settings

HEAVY = [f"[a-m].{{80}}[0-9]{{{number}}}" for number in range(1, 21)]


@pytest.mark.parametrize(
    ("regex", "cost"),
    [
        (r"[0-9]+ ?mg", 0),
        (r"[a-z0-9.]+@[a-z]+\.[a-z]{2,6}", 0),
        (r"\d{30}\.{30}\Q.{30}\E", 0),
        (r"drain.{0,60}pump", 5),
        (r"(drain|sinks?).{0,60}pump", 5),
        (r"(a|drain).{0,60}pump", 59),
        (r"drain.*[a-m][^!]{60}", 59.2),
        (r"[a-m]....................x", 50),
        (r"[a-m](?:\w|\s){80}", 80),
    ],
)
def test_wildcards_count_by_how_often_their_runs_overlap(regex, cost):
    assert regex_cost(regex) == pytest.approx(cost)


def test_heavy_expressions_are_refused_however_they_are_saved(project, tmp_path):
    project.concepts.add("Pumps")
    first, _ = (project.rules.add(f"/{regex}/", concept="Pumps") for regex in HEAVY[:2])
    (table := tmp_path / "rules.csv").write_text("concept,pattern\n" + "".join(f"Pumps,/{r}/\n" for r in HEAVY))
    for save in (
        lambda: project.rules.add(f"pump AND NOT /{HEAVY[2]}/", concept="Pumps"),
        lambda: project.rules.import_file(table),
        lambda: change_settings(project.workspace, links=LinkSettings(patterns=tuple(map(LinkPattern, HEAVY)))),
    ):
        with pytest.raises(InputError, match="slow down every document"):
            save()

    project.rules.remove(first.id)
    removal = project.history.entries().items[0]
    project.rules.add(f"/{HEAVY[2]}/", concept="Pumps")
    with pytest.raises(InputError, match="slow down every document"):
        project.history.undo(removal.id)
    assert len(project.rules.all()) == 2


def test_a_project_that_is_past_the_limit_keeps_its_rules_and_takes_plain_ones(project):
    project.concepts.add("Pumps")
    stored = [project.rules.draft(f"/{regex}/", concept="Pumps") for regex in HEAVY]
    project.workspace.collection(RULES).put(*stored)
    project.rules.add("/[0-9]+ ?mg/", concept="Pumps")
    project.rules.add(stored[0].pattern, concept="Pumps", effect="against")
    assert len(project.rules.all()) == 21
