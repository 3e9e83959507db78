from datetime import timedelta
from threading import Event

import pytest

from rubricator.errors import ConflictError, InputError
from rubricator.formats.records import Location, Rejection
from rubricator.project import Project
from rubricator.store.connection import Connection, connect
from rubricator.workflows.jobs import KEPT_REJECTIONS, Jobs, Outcome
from support.waiting import eventually


@pytest.fixture(scope="module")
def workspace(client, module_unique):
    return Project(client, module_unique("jobs"), author="editor").workspace


def waiting_for(release):
    def work(tally):
        tally.step("waiting")
        release.wait(60)
        return Outcome("Waited")

    return work


def test_a_job_shows_its_progress_and_keeps_a_second_one_out(workspace):
    jobs, release = Jobs(workspace), Event()
    thread = jobs.start("First", waiting_for(release))
    eventually(lambda: jobs.latest().step == "waiting")
    with pytest.raises(ConflictError, match='"First" is still running'):
        Jobs(workspace).start("Second", waiting_for(release))
    release.set()
    thread.join()
    job = jobs.latest()
    assert (job.state, job.author, job.outcome) == ("done", "editor", Outcome("Waited"))


@pytest.mark.parametrize(
    ("error", "told"), [(InputError("no text"), "no text"), (KeyError("private"), "the fault is ours")]
)
def test_a_failed_job_says_why_with_the_first_rejections(workspace, error, told):
    def work(tally):
        for line in range(30):
            tally.reject(Rejection(Location("file", line), "bad"))
        raise error

    Jobs(workspace).start("Failing", work).join()
    job = Jobs(workspace).latest()
    assert (job.state, job.rejected, len(job.rejections)) == ("failed", 30, KEPT_REJECTIONS)
    assert job.error.startswith(told)


def test_a_silent_job_counts_as_dead_and_cannot_overwrite_its_successor(workspace, proxy, monkeypatch):
    cut_off, release = Jobs(Project(connect(Connection(proxy.url)), workspace.indices.project).workspace), Event()
    thread = cut_off.start("Silent", waiting_for(release))
    with proxy.outage(), monkeypatch.context() as patch:
        patch.setattr("rubricator.workflows.jobs.DEAD_AFTER", timedelta(0))
        impatient = Jobs(workspace)
        assert "has stopped" in impatient.latest().error
        impatient.start("Successor", lambda tally: Outcome("Took over")).join()
    release.set()
    thread.join()
    assert Jobs(workspace).latest().outcome == Outcome("Took over")
