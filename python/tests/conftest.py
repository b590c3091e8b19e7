"""What several test files share."""

import os
from pathlib import Path

import numpy as np
import pytest


def pytest_configure():
    # Tests start Python in other folders, where a relative path would not find the package.
    if paths := os.environ.get("PYTHONPATH"):
        os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))


@pytest.fixture(scope="session")
def data_folder():
    if "UNMIX_TEST_DATA" not in os.environ:
        pytest.skip("UNMIX_TEST_DATA is unset")
    return Path(os.environ["UNMIX_TEST_DATA"])


@pytest.fixture
def mixing():
    return np.random.default_rng(1).normal(size=(4, 4)) + 2 * np.eye(4)


@pytest.fixture
def x(mixing):
    """Four sources of different laws, mixed and offset."""
    rng, rows = np.random.default_rng(0), 4000
    draws = rng.laplace, rng.uniform, rng.exponential, rng.laplace
    sources = np.column_stack([draw(size=rows) for draw in draws])
    return sources / sources.std(axis=0) @ mixing.T + [1, -2, 3, 0]


@pytest.fixture(scope="session")
def worst_leak():
    """From (outputs, sources) weights, the largest share of an output that is not its own source."""

    def worst_leak(transfer):
        shares = transfer**2 / np.sum(transfer**2, axis=1, keepdims=True)
        assert len(set(shares.argmax(axis=1))) == len(shares), "a source was found twice"
        return 1 - shares.max(axis=1).min()

    return worst_leak
