"""Entropy, mutual information and scores from samples."""

import math

from numpy.typing import ArrayLike

from unmix import _core
from unmix._information.arguments import Floats, floats, table, unit


def entropy(x: ArrayLike, *, base: float = math.e) -> float:
    """The differential entropy of one signal, or the joint entropy of (samples, columns).

    For rounded values it is the entropy of the signal before rounding. `base=2` gives bits.
    """
    return _core.entropy(floats(x, "x")) / unit(base)


def mutual_information(x: ArrayLike, y: ArrayLike | None = None, *, base: float = math.e) -> float:
    """The mutual information between `x` and `y` or, without `y`, among all the columns of `x`.

    Each is one signal or (samples, columns), and may be continuous, rounded or discrete. A strictly
    monotone map of a column changes nothing. The result is never negative, and is infinite when one
    continuous column is a monotone function of another. `base=2` gives bits.
    """
    if y is None:
        return _core.total_correlation(table(x)) / unit(base)
    return _core.mutual_information(floats(x, "x"), floats(y, "y")) / unit(base)


def pairwise_mutual_information(x: ArrayLike, *, base: float = math.e) -> Floats:
    """The mutual information of each pair of columns, as a matrix with NaN on its diagonal."""
    return _core.pairwise_mutual_information(table(x)) / unit(base)


def score(x: ArrayLike) -> Floats:
    """The score, minus the gradient of the log density, at each sample and in the shape of `x`.

    For (samples, columns) it is the joint score.
    """
    return _core.score(floats(x, "x"))
