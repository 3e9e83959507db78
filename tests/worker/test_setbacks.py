"""An engine that throttles, goes away, or will not show its checkpoints."""

import json
from dataclasses import replace

import pytest

from rubricator.errors import UnavailableError
from support.proxy import Reply
from support.waiting import eventually

both = pytest.mark.parametrize("versioning", ["internal", "external"])
JSON = {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}


def edited_reply(proxy, old, new):
    def answer(request):
        reply = proxy.forward(request)
        assert old in reply.body
        return Reply(reply.status, reply.headers, reply.body.replace(old, new))

    return answer


@both
def test_throttled_and_lost_writes_are_all_made_in_the_end(owner, proxy, versioning):
    worker = owner.fill(60).worker(versioning, via=proxy)
    proxy.refuse(429, times=2, path="pipeline=_none")
    proxy.drop(path="pipeline=_none", after=True)
    proxy.throttle_items(every=3, times=3)
    proxy.refuse(429, path="_mapping")
    proxy.refuse(503, times=2, path="_stats")
    report = worker.catch_up()
    assert report.complete and not report.problems and report.counts.left_alone == 0
    assert owner.misfiled() == []


def test_throttled_items_of_a_batch_are_sent_again_and_the_others_are_not(owner, proxy):
    worker = owner.fill(30).worker(via=proxy, beat=60)

    def throttle_the_next_try(request):
        proxy.throttle_items(every=3, path="pipeline=_none")

    proxy.intercept(throttle_the_next_try, path="pipeline=_none")
    assert worker.catch_up().counts.written == 30
    sizes = [request.body.count(b'{"update"') for request in proxy.requests if "pipeline=_none" in request.path]
    assert sizes == [30, 30, 10]


def test_a_document_too_large_for_a_gateway_blocks_nothing(owner, proxy):
    owner.fill(6).put("large", {"text": "oven " * 5000})
    refusal = Reply(413, {"content-type": "text/html"}, b"<h1>Too large</h1>")
    proxy.intercept(lambda each: refusal if len(each.body) > 20_000 else proxy.forward(each), times=None, path="_bulk")
    counts = owner.catch_up("external", via=proxy).counts
    assert (counts.written, counts.left_alone) == (6, 1)


def failing_with(proxy, error_type):
    """Answers 500 for the document "0", whose write is not forwarded."""

    def answer(request):
        lines = request.body.splitlines(keepends=True)
        if b'"_id":"0"' not in lines[0]:
            return proxy.forward(request)
        items = [{"update": {"status": 500, "error": {"type": error_type, "reason": "it broke"}}}]
        if lines[2:]:
            items += json.loads(proxy.forward(replace(request, body=b"".join(lines[2:]))).body)["items"]
        return Reply(200, JSON, json.dumps({"items": items}).encode())

    return answer


def test_a_document_that_always_meets_an_internal_error_blocks_nothing(owner, proxy):
    proxy.intercept(failing_with(proxy, "null_pointer_exception"), times=None, path="pipeline=_none")
    counts = owner.fill(3).catch_up(via=proxy).counts
    assert (counts.written, counts.left_alone) == (2, 1)


def test_an_internal_error_of_the_cluster_is_waited_out(owner, proxy):
    proxy.intercept(failing_with(proxy, "node_closed_exception"), times=4, path="pipeline=_none")
    assert owner.fill(3).catch_up(via=proxy).counts.failed == 0
    assert owner.misfiled() == []


def test_a_page_that_is_too_much_for_the_engine_is_made_smaller(owner, proxy):
    breaker = Reply(429, JSON, b'{"error":{"root_cause":[],"type":"circuit_breaking_exception","reason":"too large"}}')

    def answer(request):
        return breaker if json.loads(request.body)["size"] > 5 else proxy.forward(request)

    proxy.intercept(answer, times=None, path="preference=_shards")
    worker = owner.create(number_of_shards=2).fill(4).worker(via=proxy, patience=5)
    assert worker.catch_up().counts.written == 4 and worker.setbacks


def test_it_carries_on_by_itself_after_an_outage(owner, proxy):
    owner.fill(1)
    with owner.followed(via=proxy) as worker:
        eventually(lambda: worker.counts.written)
        with proxy.outage():
            owner.fill(5, start=1)
            eventually(lambda: worker.setbacks >= 2)
        eventually(lambda: worker.counts.written == 6 and not worker.problems)


def test_a_run_that_is_to_end_gives_up_on_an_engine_that_stays_away(owner, proxy):
    worker = owner.fill(1).worker(via=proxy, patience=0.3)
    proxy.refuse(503, times=None, path="_stats")
    with pytest.raises(UnavailableError):
        worker.catch_up()


def test_a_partial_result_does_not_move_the_cursor(owner, proxy):
    worker = owner.create(number_of_shards=2).fill(5).worker(via=proxy)
    partial = b'{"timed_out":true,"_shards":{"total":1,"successful":1},"hits":{"hits":[]}}'
    proxy.intercept(lambda _: Reply(200, JSON, partial), path="preference=_shards")
    assert worker.catch_up().counts.written == 5 and worker.setbacks == 1


def test_an_incomplete_refresh_does_not_move_the_cursor(owner, proxy):
    owner.create(refresh_interval=-1).fill(5)
    incomplete = b'{"_shards":{"total":2,"successful":1,"failed":1}}'
    proxy.intercept(lambda _: Reply(200, JSON, incomplete), path=f"/{owner.index}/_refresh")
    with owner.followed(via=proxy) as worker:
        eventually(lambda: worker.counts.written == 5)


def test_a_restored_shard_is_read_from_its_start(owner, proxy):
    worker = owner.fill(5).worker(via=proxy)
    owner.catch_up()
    proxy.intercept(edited_reply(proxy, b'"history_uuid":"', b'"history_uuid":"new'), times=None, path="_stats")
    assert worker.catch_up().counts.unchanged == 5


@pytest.mark.parametrize(("status", "path"), [(410, "_stats"), (403, "_refresh")])
def test_without_checkpoints_a_write_that_shows_late_is_found_by_the_overlap(owner, proxy, status, path):
    owner.create(number_of_shards=2).fill(3)
    owner.client.indices.refresh(index=owner.index)
    proxy.refuse(status, times=None, path=f"/{owner.index}/{path}", error={"type": "unavailable", "reason": "no"})
    with owner.followed(via=proxy, overlap=0.5) as worker:
        eventually(lambda: worker.counts.written == 3)
        hidden = []

        def hide_once(request):
            reply = proxy.forward(request)
            if not hidden and b'"_id":"3"' in reply.body and b'"_source"' in reply.body:
                hidden.append(request)
                return Reply(200, JSON, b'{"timed_out":false,"_shards":{"total":1,"successful":1},"hits":{"hits":[]}}')
            return reply

        proxy.intercept(hide_once, times=None, path="preference=_shards")
        owner.fill(1, start=3)
        owner.client.indices.refresh(index=owner.index)
        eventually(lambda: owner.rubric("3"))
    assert hidden
