"""Gaussian mixtures, whose scores and information are known exactly."""

from __future__ import annotations

import math
import secrets
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from unmix import _core
from unmix._information.arguments import Floats, floats, natural, table, unit


class Mixture:
    """A Gaussian mixture in one dimension.

    `weights`, `means` and `stds` hold one number for each mode, and the weights sum to 1.

    >>> law = unmix.Mixture([1 / 6, 1 / 2, 1 / 3], [-5, 0, 6], [0.4, 1, 0.4])
    >>> round(law.entropy(base=2), 4), round(law.separable_entropy(base=2), 4)
    (2.8447, 2.8453)
    """

    def __init__(self, weights: ArrayLike, means: ArrayLike, stds: ArrayLike) -> None:
        self._law = _core.Mixture(
            floats(weights, "weights", 1), floats(means, "means", 1), floats(stds, "stds", 1)
        )

    @classmethod
    def _wrap(cls, law: _core.Mixture) -> Mixture:
        mixture = cls.__new__(cls)
        mixture._law = law
        return mixture

    @classmethod
    def fit(cls, x: ArrayLike, order: int | None = None) -> Mixture:
        """The mixture that best describes a signal: of `order` modes, or as many as BIC favours."""
        return cls._wrap(_core.Mixture.fit(floats(x, "x", 1), order and natural(order, "order")))

    @classmethod
    def linear_combination(cls, coefficients: ArrayLike, sources: Sequence[Mixture]) -> Mixture:
        """The law of a weighted sum of independent `sources`, with coinciding modes merged."""
        factors = floats(coefficients, "coefficients", 1)
        if len(factors) != len(sources):
            raise ValueError(f"there are {len(factors)} coefficients for {len(sources)} sources")
        terms = [(factor, source._law) for factor, source in zip(factors, sources, strict=True)]
        return cls._wrap(_core.Mixture.linear_combination(terms))

    @property
    def weights(self) -> Floats:
        """Each mode's probability."""
        return np.array(self._law.parameters()[0])

    @property
    def means(self) -> Floats:
        """Each mode's mean."""
        return np.array(self._law.parameters()[1])

    @property
    def stds(self) -> Floats:
        """Each mode's standard deviation."""
        return np.array(self._law.parameters()[2])

    def density(self, x: ArrayLike) -> Floats:
        """The density at each value of `x`, in the same shape."""
        points = floats(x, "x")
        return self._law.joint().density(points.reshape(-1, 1)).reshape(points.shape)

    def score(self, x: ArrayLike) -> Floats:
        """The score -p'/p at each value of `x`, in the same shape."""
        points = floats(x, "x")
        return self._law.joint().joint_score(points.reshape(-1, 1)).reshape(points.shape)

    def sample(self, size: int, seed: int | None = None) -> Floats:
        """`size` independent draws. They differ from call to call unless `seed` is given."""
        return JointMixture._wrap(self._law.joint()).sample(size, seed).ravel()

    def entropy(self, base: float = math.e) -> float:
        """The exact differential entropy."""
        return self._law.joint().entropy() / unit(base)

    def separable_entropy(self, base: float = math.e) -> float:
        """The entropy if the modes did not overlap: Vrins, Lee and Verleysen's upper bound."""
        return self._law.separable_entropy() / unit(base)

    def separable_error(self) -> float:
        """The error of `separable_entropy`, relative to `entropy`."""
        return self._law.separable_error()

    def is_separable(self) -> bool:
        """Whether the modes lie in disjoint intervals, of three deviations to either side."""
        return self._law.is_separable()

    def __reduce__(self) -> tuple[type[Mixture], tuple[list[float], ...]]:
        return type(self), tuple(self._law.parameters())

    def __repr__(self) -> str:
        return "Mixture(weights={}, means={}, stds={})".format(*self._law.parameters())


class JointMixture:
    """A Gaussian mixture in any number of dimensions.

    `weights` is (modes,) and sums to 1, `means` is (modes, dimensions), and `covariances` is
    (modes, dimensions, dimensions). Points are (points, dimensions). Integrals are good to about
    eight digits in one or two dimensions, and to about three in more.

    >>> bit = unmix.Mixture([0.5, 0.5], [-1, 1], [0.5, 0.5])
    >>> round(unmix.JointMixture.rotated(bit, bit, np.pi / 4).mutual_information(), 6)
    0.274229
    """

    def __init__(self, weights: ArrayLike, means: ArrayLike, covariances: ArrayLike) -> None:
        self._law = _core.JointMixture(
            floats(weights, "weights", 1),
            floats(means, "means", 2),
            floats(covariances, "covariances", 3),
        )

    @classmethod
    def _wrap(cls, law: _core.JointMixture) -> JointMixture:
        mixture = cls.__new__(cls)
        mixture._law = law
        return mixture

    @classmethod
    def fit(cls, x: ArrayLike, order: int | None = None) -> JointMixture:
        """The mixture that best describes (samples, columns).

        BIC chooses the form of the covariances, and the number of modes unless `order` gives it.
        """
        return cls._wrap(_core.JointMixture.fit(table(x), order and natural(order, "order")))

    @classmethod
    def independent(cls, sources: Sequence[Mixture]) -> JointMixture:
        """The joint law of independent `sources`."""
        return cls._wrap(_core.JointMixture.independent([source._law for source in sources]))

    @classmethod
    def rotated(cls, a: Mixture, b: Mixture, angle: float) -> JointMixture:
        """The law of (a cos - b sin, a sin + b cos) for independent a and b, at `angle` radians."""
        return cls._wrap(_core.JointMixture.rotated(a._law, b._law, angle))

    @property
    def weights(self) -> Floats:
        """Each mode's probability."""
        return self._law.parameters()[0]

    @property
    def means(self) -> Floats:
        """Each mode's mean."""
        return self._law.parameters()[1]

    @property
    def covariances(self) -> Floats:
        """Each mode's covariance."""
        return self._law.parameters()[2]

    def transformed(self, matrix: ArrayLike) -> JointMixture:
        """The law of `matrix @ x`. The rows of `matrix` must be linearly independent."""
        return self._wrap(self._law.transformed(floats(matrix, "matrix", 2)))

    def marginals(self) -> list[Mixture]:
        """The law of each coordinate alone."""
        return [Mixture._wrap(law) for law in self._law.marginals()]

    def density(self, x: ArrayLike) -> Floats:
        """The density at each point."""
        return self._law.density(floats(x, "x", 2))

    def log_density(self, x: ArrayLike) -> Floats:
        """The logarithm of the density at each point."""
        return self._law.log_density(floats(x, "x", 2))

    def joint_score(self, x: ArrayLike) -> Floats:
        """Minus the gradient of the log density at each point."""
        return self._law.joint_score(floats(x, "x", 2))

    def marginal_score(self, x: ArrayLike) -> Floats:
        """The score of each coordinate alone, at each point."""
        return self._law.marginal_score(floats(x, "x", 2))

    def score_difference(self, x: ArrayLike) -> Floats:
        """The marginal score less the joint score, at each point."""
        return self._law.score_difference(floats(x, "x", 2))

    def sample(self, size: int, seed: int | None = None) -> Floats:
        """`size` independent draws. They differ from call to call unless `seed` is given."""
        seed = secrets.randbits(64) if seed is None else natural(seed, "seed")
        return self._law.sample(natural(size, "size"), seed)

    def entropy(self, base: float = math.e) -> float:
        """The joint differential entropy."""
        return self._law.entropy() / unit(base)

    def mutual_information(self, base: float = math.e) -> float:
        """The mutual information among the coordinates."""
        return self._law.mutual_information() / unit(base)

    def score_difference_energy(self) -> float:
        """The expected squared length of the score function difference."""
        return self._law.score_difference_energy()

    def predicted_kernel_energy(self, samples: int) -> float:
        """The energy that smoothing leaves in the kernel estimator, for that many samples."""
        return self._law.predicted_kernel_energy(natural(samples, "samples"))

    def __reduce__(self) -> tuple[type[JointMixture], tuple[Floats, Floats, Floats]]:
        return type(self), self._law.parameters()

    def __repr__(self) -> str:
        parameters = (array.tolist() for array in self._law.parameters())
        return "JointMixture(weights={}, means={}, covariances={})".format(*parameters)
