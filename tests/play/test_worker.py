import threading
import time

import pytest

from plymark.play.worker import Worker


def answer(worker, key, work):
    while (result := worker.ask(key, work)) is None:
        pass
    return result


def test_a_job_is_done_once_however_often_it_is_asked_for():
    worker, calls = Worker(), []
    for _ in range(3):
        assert answer(worker, "key", lambda: calls.append(1) or {"n": len(calls)}) == {"n": 1}


def test_an_abandoned_job_waits_until_it_is_asked_for_again():
    worker, done = Worker(wait_seconds=0.02), []
    began, release = threading.Event(), threading.Event()
    while not began.is_set():
        assert worker.ask("slow", lambda: began.set() or {"released": release.wait(60)}) is None
    assert worker.ask("abandoned", lambda: done.append("abandoned") or {}) is None
    time.sleep(0.05)
    release.set()
    answer(worker, "live", lambda: done.append("live") or {})
    time.sleep(0.05)
    assert done == ["live"]
    answer(worker, "abandoned", dict)
    assert done == ["live", "abandoned"]


def test_a_failure_reaches_the_asker_and_the_worker_goes_on():
    worker = Worker()
    with pytest.raises(ZeroDivisionError):
        answer(worker, "bad", lambda: 1 / 0)
    assert answer(worker, "good", lambda: {"fine": True}) == {"fine": True}
