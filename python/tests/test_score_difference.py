"""Estimating, comparing and descending the score function difference."""

import threading

import numpy as np
import pytest
import unmix
from scipy.special import softmax

BIT = unmix.Mixture([0.5, 0.5], [-1, 1], [0.5, 0.5])
LAW = unmix.JointMixture.rotated(BIT, BIT, np.radians(40))


def degrees_turned(unmixing):
    return np.degrees(np.arctan2(unmixing[0, 1], unmixing[0, 0]))


@pytest.mark.parametrize("columns", [2, 3])
def test_kernel_estimator_is_the_direct_sum(columns):
    x = np.random.default_rng(0).standard_t(3, (400, columns)).cumsum(1)
    h = x.std(0) * (4 / ((columns + 2) * 400)) ** (1 / (columns + 4))
    z = (x[:, None] - x) / h
    marginal = (softmax(-(z**2) / 2, 1) * z).sum(1)
    joint = (softmax(-(z**2).sum(2, keepdims=True) / 2, 1) * z).sum(1)
    found = unmix.score_difference(x, method="kernel")
    np.testing.assert_allclose(found, (marginal - joint) / h, atol=1e-3)


def test_histogram_estimator_follows_numpys_histogram():
    x = LAW.sample(1000, seed=0)
    counts, rows, columns = np.histogram2d(*x.T, bins=10)
    conditional = counts / counts.sum(1, keepdims=True).clip(1)
    a, b = np.digitize(x[:, 0], rows[1:-1]), np.digitize(x[:, 1], columns[1:-1])
    rise = np.diff(conditional, axis=0, prepend=0)[a, b]
    expected = rise / conditional[a, b] / np.diff(rows)[0]
    np.testing.assert_allclose(unmix.score_difference(x, "histogram")[:, 0], expected, atol=1e-9)


def test_a_function_is_compared_like_a_named_method():
    threads = set()

    def kernel(x):
        threads.add(threading.get_ident())
        return unmix.score_difference(x, "kernel").tolist()

    options = {"angles": np.radians([10, 30]), "draws": 5, "sources": (BIT, BIT)}
    own, named = (unmix.compare_estimator(method, **options) for method in (kernel, "kernel"))
    np.testing.assert_array_equal(own.squared_error, named.squared_error)
    assert own.true_energy == pytest.approx([1.014983, 3.516952], abs=1e-6)
    assert own.energy[1] == pytest.approx(1, abs=0.2)
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize("algorithm", ["gradient", "projection"])
def test_remark_2(algorithm):
    x = LAW.sample(10_000, seed=0)
    for method in ("polynomial", lambda y: unmix.score_difference(y, "polynomial")):
        assert degrees_turned(unmix.descend(x, method, algorithm)) == pytest.approx(40, abs=1)
    assert degrees_turned(unmix.descend(LAW, algorithm=algorithm)) == pytest.approx(-5, abs=0.05)


def test_a_functions_exception_reaches_the_caller():
    def interrupted(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        unmix.compare_estimator(interrupted)
    with pytest.raises(KeyboardInterrupt):
        unmix.descend(LAW.sample(100, seed=0), interrupted)


def test_unknown_names_list_the_known_ones():
    x = LAW.sample(100, seed=0)
    with pytest.raises(ValueError, match=r'"pham".*"authors"'):
        unmix.score_difference(x, method="authors")
    with pytest.raises(ValueError, match="projection"):
        unmix.descend(x, algorithm="newton")
