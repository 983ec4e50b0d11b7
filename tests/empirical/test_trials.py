import os
import threading

import pytest

from boundcalc.empirical.sampling import parallel
from boundcalc.empirical.sampling.trials import Workers, run_trials
from boundcalc.errors import InputError


def draws(cases, workers=None, seed=3):
    return run_trials(lambda n, rng: rng.random(n).sum(), cases, 60, seed=seed, workers=workers)


def test_an_outcome_depends_on_its_seed_case_and_number_only():
    both = draws([2, 5])
    assert draws([5]) == both[1:]
    assert len({*both[0], *both[1], *draws([5], seed=4)[0]}) == 180


def test_processes_give_the_same_result():
    assert draws([2, 5], Workers(jobs=2)) == draws([2, 5])


def test_a_dask_cluster_gives_the_same_result():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, processes=False, **options) as cluster:
        assert draws([2, 5], Workers(scheduler=cluster.scheduler_address)) == draws([2, 5])


def test_progress_counts_up_to_the_total():
    calls = []
    draws([2, 5], Workers(progress=lambda done, total: calls.append((done, total))))
    assert calls == sorted(calls)
    assert (calls[0], calls[-1]) == ((0, 120), (120, 120))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("jobs", [1, 2])
def test_an_interruption_passes_through(jobs):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        draws([2, 5], Workers(jobs=jobs, progress=interrupt))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Workers(jobs=0), "jobs"),
        (lambda: draws([1], seed=-1), "seed"),
        (lambda: run_trials(max, [1], 0), "trials"),
        (lambda: run_trials(max, [1, 2], 10**6), "trials"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.fixture
def every_run_is_long(monkeypatch):
    monkeypatch.setattr(parallel, "_SECONDS_SEEN", 0)
    monkeypatch.setattr(parallel, "_SECONDS_LEFT", 0)
    monkeypatch.setattr(parallel, "_spare_processes", lambda: 2)


def process_ids():
    return run_trials(lambda n, rng: os.getpid(), [1], 60)[0]


def test_a_short_run_starts_no_process():
    assert set(process_ids()) == {os.getpid()}


def test_a_long_run_moves_to_processes_with_the_same_result(every_run_is_long):
    first, *_, last = process_ids()
    assert first == os.getpid() != last
    assert draws([2, 5]) == draws([2, 5], Workers(jobs=1))


@pytest.mark.filterwarnings("error")
def test_a_long_run_that_cannot_be_pickled_stays_here(every_run_is_long):
    lock = threading.Lock()
    assert run_trials(lambda n, rng: lock.locked(), [1], 60) == [[False] * 60]


def test_a_fault_in_a_long_run_is_raised(every_run_is_long):
    with pytest.raises(ZeroDivisionError):
        run_trials(lambda n, rng: 1 // n, [3, 2, 1, 4, 5, 0], 2)
