"""Fitting after `fork`, and inside joblib's and Dask's workers."""

import multiprocessing
import os
import sys
import threading
import time
import warnings

import joblib
import numpy as np
import pytest
import unmix
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and /proc")
several_cores = pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")


@pytest.fixture
def fit_and_count():
    """A local function, so that workers get it by value and need not import this file."""

    def fit_and_count(n_jobs=None):
        """The components, and how many threads were started to find them."""
        x = np.random.default_rng(0).laplace(size=(20_000, 16))
        ica, seen, done = unmix.ICA(n_jobs=n_jobs), set(), threading.Event()

        def watch():
            while not done.is_set():
                seen.update(os.listdir("/proc/self/task"))
                time.sleep(0.0005)

        before = set(os.listdir("/proc/self/task"))
        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                ica.fit(x)
        finally:
            done.set()
            watcher.join()
        return ica.components_, len(seen - before - {str(watcher.native_id)})

    return fit_and_count


@several_cores
def test_limits_on_threads_are_kept(fit_and_count, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert fit_and_count()[1] > 0
    assert fit_and_count(n_jobs=1)[1] == 0
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert fit_and_count()[1] == fit_and_count(n_jobs=-1)[1] == 0
    assert fit_and_count(n_jobs=2)[1] == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fit_on_threads_works_after_fork():
    x = np.random.default_rng(0).laplace(size=(20_000, 16))
    expected = unmix.ICA(n_jobs=2).fit(x).components_
    with multiprocessing.get_context("fork").Pool(1) as pool:
        ica = pool.apply_async(unmix.ICA(n_jobs=2).fit, [x]).get(timeout=120)
    assert_array_equal(ica.components_, expected)


@several_cores
def test_joblibs_workers_keep_their_limit(fit_and_count):
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        results = joblib.Parallel(2)(joblib.delayed(fit_and_count)(n) for n in (None, -1))
    for components, threads in results:
        assert_array_equal(components, fit_and_count()[0])
        assert threads == 0


@several_cores
def test_dasks_workers_keep_their_limit(fit_and_count, monkeypatch):
    distributed = pytest.importorskip("distributed")
    # Dask sets the variable in this process too. Setting it first has it put back afterwards.
    monkeypatch.setenv("OMP_NUM_THREADS", "")
    monkeypatch.delenv("OMP_NUM_THREADS")
    cluster = distributed.LocalCluster(n_workers=1, dashboard_address="127.0.0.1:0")
    with cluster, distributed.Client(cluster) as client:
        components, threads = client.submit(fit_and_count, -1).result(timeout=120)
    assert_array_equal(components, fit_and_count()[0])
    assert threads == 0
