"""Entropy, mutual information and scores from samples."""

import math

from numpy.typing import ArrayLike

from unmix import _core
from unmix._information.arguments import Floats, floats, table, unit


def entropy(x: ArrayLike, *, base: float = math.e) -> float:
    """The differential entropy of one signal, or the joint entropy of (samples, columns).

    For rounded values it is the entropy of the signal before rounding. `base=2` gives bits.

    >>> round(unmix.entropy(np.random.default_rng(0).uniform(0, 8, 10_000), base=2), 1)
    3.0
    """
    return _core.entropy(floats(x, "x")) / unit(base)


def mutual_information(x: ArrayLike, y: ArrayLike | None = None, *, base: float = math.e) -> float:
    """The mutual information between `x` and `y` or, without `y`, among all the columns of `x`.

    Each is one signal or (samples, columns), and may be continuous, rounded or discrete. A strictly
    monotone map of a column changes nothing. The result is never negative, and is infinite when one
    continuous column is a monotone function of another. `base=2` gives bits.

    >>> x = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 20_000)
    >>> round(unmix.mutual_information(x[:, 0], np.exp(x[:, 1])), 1)  # -log(0.8)
    0.2
    """
    if y is None:
        return _core.total_correlation(table(x)) / unit(base)
    return _core.mutual_information(floats(x, "x"), floats(y, "y")) / unit(base)


def pairwise_mutual_information(x: ArrayLike, *, base: float = math.e) -> Floats:
    """The mutual information of each pair of columns, as a matrix with NaN on its diagonal.

    >>> x = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 20_000)
    >>> unmix.pairwise_mutual_information(x).round(1)
    array([[nan, 0.2],
           [0.2, nan]])
    """
    return _core.pairwise_mutual_information(table(x)) / unit(base)


def score(x: ArrayLike) -> Floats:
    """The score, minus the gradient of the log density, at each sample and in the shape of `x`.

    For (samples, columns) it is the joint score.

    >>> x = np.random.default_rng(0).normal(0, 2, 10_000)
    >>> np.allclose(unmix.score(x), x / 4, atol=0.05)
    True
    """
    return _core.score(floats(x, "x"))
