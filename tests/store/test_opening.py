from rubricator import Project


def test_a_read_waits_for_an_index_that_is_just_being_made(proxy, unique):
    project = Project.open(unique(), url=proxy.url)
    opening = {"type": "search_phase_execution_exception", "reason": "all shards failed"}
    proxy.refuse(503, times=2, path="_search", error=opening)
    proxy.refuse(503, times=2, path="scroll=", error=opening)
    assert len(project.taxonomy()) == 0
