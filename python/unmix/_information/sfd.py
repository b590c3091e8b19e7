"""The score function difference (SFD): estimating it, comparing estimators, and descending."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from unmix import _core
from unmix._information.arguments import Floats, floats, natural, table
from unmix._information.mixtures import JointMixture, Mixture

MethodName = Literal["mixture", "polynomial", "histogram", "kernel", "pham"]
Method = MethodName | Callable[[Floats], ArrayLike]


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare_estimator` finds at each angle. Estimated values are means over the draws.

    >>> unmix.compare_estimator("kernel", angles=[0, np.pi / 4], draws=1).true_energy.round(2)
    array([0.  , 2.95])
    """

    angles: Floats
    """In radians."""
    energy: Floats
    """The estimate's mean squared length."""
    true_energy: Floats
    squared_error: Floats
    """The estimate's mean squared distance from the exact SFD."""
    slope: Floats
    """The derivative of mutual information by the angle, as the estimate implies it."""
    true_slope: Floats


def score_difference(x: ArrayLike, method: MethodName = "mixture") -> Floats:
    """The marginal score less the joint score, at each row of (samples, columns).

    It is the gradient of mutual information. Only "mixture" gets its size right. The other methods
    are those that Bahmani, Babaie-Zadeh and Jutten compare: "histogram" takes two columns, "pham"
    up to six, and "kernel" beyond two columns up to 30,000 samples.

    >>> x = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 20_000)
    >>> exact = x - x @ np.linalg.inv([[1, 0.6], [0.6, 1]])
    >>> np.allclose(unmix.score_difference(x), exact, atol=0.15)
    True
    """
    return _core.score_difference(table(x), method)


def descend(
    x: ArrayLike | JointMixture,
    method: Method = "mixture",
    algorithm: Literal["gradient", "projection"] = "gradient",
) -> Floats:
    """Follows the SFD from the identity to a local minimum of mutual information.

    Returns the unmixing matrix `w`, for which `x @ w.T` has unit variances. The minimum can be
    spurious, which is what this function is there to study.

    `x` is (samples, columns), or a `JointMixture` to follow its exact SFD. `method` is one of
    `score_difference`'s, or a function from samples to their SFD. `algorithm` is the relative
    gradient or minimisation-projection.

    >>> bit = unmix.Mixture([0.5, 0.5], [-1, 1], [0.5, 0.5])
    >>> x = unmix.JointMixture.rotated(bit, bit, 0.3).sample(5000, seed=0)
    >>> w = unmix.descend(x, method="kernel")
    >>> round(np.arctan2(w[0, 1], w[0, 0]).item(), 1)
    0.3
    """
    if not isinstance(x, JointMixture):
        return _core.descend(table(x), _estimator(method), algorithm)
    if method != "mixture":
        raise ValueError("a JointMixture has an exact SFD; for another method, pass its samples")
    return _core.descend_exactly(x._law, algorithm)


def compare_estimator(
    method: Method = "mixture",
    *,
    sources: tuple[Mixture, Mixture] | None = None,
    angles: ArrayLike | None = None,
    samples: int = 500,
    draws: int = 100,
    seed: int = 0,
) -> Comparison:
    """Rotates two independent sources, and measures an estimator against the exact SFD.

    `method` is one of `score_difference`'s, or a function from samples to their SFD. The defaults
    are the experiment of Bahmani, Babaie-Zadeh and Jutten: `sources` with modes at -1 and 1 of
    deviation 0.5, and `angles` (in radians) every 5 degrees of a quarter turn.

    >>> found = unmix.compare_estimator("kernel", angles=[0.4], draws=20)
    >>> (found.energy / found.true_energy).round(1)  # smoothing loses most of it
    array([0.3])
    """
    rows = _core.compare_estimator(
        _estimator(method),
        None if sources is None else (sources[0]._law, sources[1]._law),
        None if angles is None else floats(angles, "angles").ravel(),
        natural(samples, "samples"),
        natural(draws, "draws"),
        natural(seed, "seed"),
    )
    return Comparison(*np.reshape(rows, (-1, 6)).T)


def _estimator(method: Method) -> str | Callable[[Floats], Floats]:
    if isinstance(method, str):
        return method
    return lambda x: floats(method(x), "the estimator's result", 2)
