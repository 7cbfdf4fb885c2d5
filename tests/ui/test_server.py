"""Background jobs and the memory budget."""

import gc
import io
import threading
import weakref
from contextlib import suppress

import pytest

from musiclib import MusiclibError
from musiclib.ui.server import memory, queues, uploads
from musiclib.ui.server.jobs import Job, Jobs


def finish(jobs):
    for _ in range(100):
        if jobs.pending:
            jobs.advance(wait_s=0.1)
    assert not jobs.pending


def test_every_job_ends_with_its_results_or_a_message():
    def refuse(_progress):
        yield 2
        yield MusiclibError("One tune is bad.")
        raise MusiclibError("So is the file.")

    messages, results = [], []
    jobs = Jobs(messages.append, lambda: True)
    for work in (lambda _: [1], refuse, lambda _: [1 / 0], lambda _: [3]):
        jobs.add(Job("Reading x", work, results.append))
    finish(jobs)
    assert results == [1, 2, 3]
    assert messages[:2] == ["One tune is bad.", "So is the file."]
    assert messages[2].startswith("Reading x failed")


def test_a_job_stops_while_its_visitor_is_away_and_is_done_on_their_return():
    present, results = threading.Event(), []
    present.set()
    runs = []

    def work(progress):
        runs.append(len(runs))
        if len(runs) == 1:
            present.clear()
        progress(0.5)
        return ["done"]

    jobs = Jobs(pytest.fail, present.is_set)
    jobs.add(Job("Training", work, results.append))
    for _ in range(3):
        jobs.advance(wait_s=5)
    assert (runs, results) == ([0], [])
    present.set()
    finish(jobs)
    assert results == ["done"]


def test_results_are_dropped_idlest_first_before_work_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "_caches", set())
    caches = [memory.ResultCache() for _ in range(4)]
    for cache in caches:
        cache.get("slot", 1, lambda: "result")
    monkeypatch.setattr(memory, "has_room", lambda _: not caches[0].results)
    memory.make_room(1)
    assert caches[-1].results

    monkeypatch.setattr(memory, "has_room", lambda _: False)
    monkeypatch.setattr(queues, "_PATIENCE_S", 0)
    messages = []
    jobs = Jobs(messages.append, lambda: True)
    jobs.add(Job("Reading x", pytest.fail, pytest.fail))
    finish(jobs)
    assert not caches[-1].results
    assert messages == [f"Reading x was stopped. {memory.MemoryFullError()}"]


def test_a_small_job_runs_on_a_busy_server_and_one_that_outgrows_it_is_stopped(monkeypatch):
    free_mb = [100]
    monkeypatch.setattr(memory, "has_room", lambda need_mb: need_mb <= free_mb[0])
    monkeypatch.setattr(queues, "_PATIENCE_S", 0)

    def grow(progress):
        for step in range(10):
            progress(step / 10)
            free_mb[0] -= 30
            yield step

    messages, results = [], []
    jobs = Jobs(messages.append, lambda: True)
    jobs.add(Job("Training", grow, results.append))
    finish(jobs)
    assert results == [0, 1, 2]
    assert messages == [f"Training was stopped. {memory.MemoryFullError()}"]
    free_mb[0] = 100
    with pytest.raises(memory.MemoryFullError), queues.PROCESSOR.turn(is_large=True):
        pass


def test_a_cycle_that_outlived_one_collection_is_freed_by_the_next():
    cache = memory.ResultCache()
    cache.results["slot"] = (1, cache)
    watched = weakref.ref(cache)
    memory.return_freed_memory()
    del cache
    memory.return_freed_memory()
    gc.unfreeze()
    assert watched() is None


def test_turns_are_taken_in_order_of_arrival_and_can_be_given_up_or_nested():
    queue, served, threads = queues.Queue(0), [], []

    def work(name, arrived):
        def waiting():
            arrived.set()
            if name == "leaves":
                raise InterruptedError

        with suppress(InterruptedError), queue.turn(waiting), queue.turn(pytest.fail):
            served.append(name)

    with queue.turn():
        for name in ("first", "leaves", "second", "third"):
            threads.append(threading.Thread(target=work, args=[name, arrived := threading.Event()]))
            threads[-1].start()
            arrived.wait()
        assert not served
    work("last", threading.Event())
    assert served == ["first", "second", "third", "last"]


def test_a_job_waits_out_a_passing_shortage_of_memory(monkeypatch):
    waits = []
    monkeypatch.setattr(memory, "has_room", lambda _: bool(waits))
    with queues.Queue(1).turn(lambda: waits.append(1)):
        assert waits == [1]


def test_a_busy_server_takes_a_few_small_files_and_any_that_wait_on_disk(monkeypatch):
    monkeypatch.setattr(uploads, "has_room", lambda _: False)
    monkeypatch.setattr(uploads, "_waiting", set())
    for _ in range(5):
        assert uploads._can_hold(10**6)
        uploads.Upload("small", io.BytesIO(), 10**6)
    assert not uploads._can_hold(10**6)
    assert uploads._can_hold(10**7)
