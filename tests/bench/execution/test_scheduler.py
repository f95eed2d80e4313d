import logging
import os
import time

import pytest

from plymark.bench.execution.pool import Pool, open_pool
from plymark.bench.execution.scheduler import Series, run_series, schedule
from plymark.bench.settings import Settings, resolved
from plymark.engine import load_game
from plymark.engine.feedback import log

GAME = load_game("shift-three")


def pids(pause):
    return lambda state, items: [time.sleep(pause) or os.getpid() for _ in items]


@pytest.fixture
def no_idle_workers(monkeypatch):
    monkeypatch.setattr(Pool, "_are_workers_idle", False)


def test_little_work_starts_no_worker(no_idle_workers):
    with open_pool(GAME, Settings(jobs=2)) as pool:
        assert set(run_series(pool, "", Series(pids(0), range(50)))) == {os.getpid()}


def test_work_that_is_worth_the_workers_goes_to_them(no_idle_workers, monkeypatch):
    monkeypatch.setattr("plymark.bench.execution.pool.START_SECONDS", 0.1)
    with open_pool(GAME, Settings(jobs=2)) as pool:
        found = run_series(pool, "", Series(pids(0.01), range(60)))
    assert found[0] == os.getpid() and os.getpid() not in found[10:]


def test_many_series_of_one_step_repay_the_workers_too(no_idle_workers, monkeypatch):
    monkeypatch.setattr("plymark.bench.execution.pool.START_SECONDS", 0.1)
    monkeypatch.setattr("plymark.bench.execution.scheduler._WARM_UP_SECONDS", 0.2)
    with open_pool(GAME, Settings(jobs=2)) as pool:
        found = list(schedule(pool, "", [Series(pids(0.01), [None])] * 60))
    assert found[0] == [os.getpid()] and [os.getpid()] not in found[30:]


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_series_comes_in_order_and_stops_at_the_same_row(jobs, eager_workers):
    def squares(state, items):
        return [item * item for item in items]

    series = [
        Series(squares, range(500), stop=lambda row: row > 10_000),
        Series(squares, []),
        Series(squares, range(40), stop=lambda row: row == 9, skipped=lambda at: -at),
        Series(squares, range(300)),
    ]
    with open_pool(GAME, Settings(jobs=jobs)) as pool:
        stopped, empty, skipped, whole = schedule(pool, "", series)
    assert (stopped, empty, whole) == (squares(None, range(102)), [], squares(None, range(300)))
    assert skipped == [0, 1, 4, 9, *range(-4, -40, -1)]


def test_once_the_workers_have_begun_they_get_even_a_little_work(no_idle_workers):
    with open_pool(GAME, Settings(jobs=2)) as pool:
        list(pool.map([lambda state: None]))
        assert os.getpid() not in run_series(pool, "", Series(pids(0), range(2)))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_warning_is_given_here_and_once_a_job_whoever_meets_it(jobs, eager_workers, caplog):
    def warns(state, items):
        return [log.warning(f"{item % 2}00% odd") for item in items]

    for _ in range(2):
        with open_pool(GAME, Settings(jobs=jobs)) as pool:
            run_series(pool, "", Series(warns, range(20)))
    assert caplog.record_tuples == [("plymark", logging.WARNING, f"{odd}00% odd") for odd in (0, 1, 0, 1)]


def test_a_setting_comes_from_the_first_source_that_gives_it():
    sources = {"seed": 0, "jobs": None}, {"seed": 5, "jobs": 1, "other": 2}, {"jobs": 2, "budget": 7}
    assert resolved(Settings, *sources) == Settings(seed=0, jobs=1, budget=7)
