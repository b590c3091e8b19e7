"""Every public class and function has an example, and every example runs."""

import doctest

import numpy as np
import pytest
import unmix

PUBLIC = {name: getattr(unmix, name) for name in unmix.__all__ if name != "__version__"}


def run_examples(item):
    tests = doctest.DocTestFinder().find(item, globs={"np": np, "unmix": unmix})
    runner = doctest.DocTestRunner(verbose=False)
    assert ">>>" in item.__doc__, "it has no example"
    assert not any(runner.run(test).failed for test in tests)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", PUBLIC)
def test_examples(name):
    run_examples(PUBLIC[name])


def test_the_mne_example():
    pytest.importorskip("mne")
    run_examples(unmix.mne.fit)
