"""Entropy and mutual information against the angle at which two sources are mixed."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from unmix import _core
from unmix._information.arguments import Floats, floats, unit
from unmix._information.mixtures import Mixture


@dataclass(frozen=True)
class Minimum:
    """A local minimum of a `Landscape`. It is spurious if the output there is `mixing`.

    >>> bit = unmix.Mixture([0.5, 0.5], [-1, 1], [0.2, 0.2])
    >>> [minimum.mixing for minimum in unmix.landscape(bit, bit).entropy_minima]
    [False, True, False]
    """

    angle: float
    value: float
    mixing: bool


@dataclass(frozen=True, eq=False)
class Landscape:
    """What `landscape` finds, for the output `sin(angle) a + cos(angle) b`.

    >>> bit = unmix.Mixture([0.5, 0.5], [-1, 1], [0.2, 0.2])
    >>> np.isclose(unmix.landscape(bit, bit).entropy[0], bit.entropy()).item()
    True
    """

    angles: Floats
    """Evenly spaced from 0 to pi/2, in radians."""
    entropy: Floats
    """The output's entropy at each angle."""
    mutual_information: Floats
    """Between the output and `sin(angle) b - cos(angle) a`."""
    entropy_minima: list[Minimum]
    information_minima: list[Minimum]
    spurious: Floats
    """The angles of the entropy's mixing minima."""


def landscape(a: Mixture | ArrayLike, b: Mixture | ArrayLike, *, base: float = math.e) -> Landscape:
    """Entropy and mutual information over a quarter turn, with every local minimum.

    It is exact for two independent `Mixture`s. For two signals it is estimated, and dips that noise
    explains are not minima. Neither source is rescaled. `base=2` gives bits.

    >>> bit = unmix.Mixture([0.5, 0.5], [-1, 1], [0.2, 0.2])
    >>> np.degrees(unmix.landscape(bit, bit).spurious).round(2)
    array([45.])
    """
    nats = unit(base)
    if isinstance(a, Mixture) and isinstance(b, Mixture):
        curves, minima, spurious = _core.exact_landscape(a._law, b._law)
    elif isinstance(a, Mixture) or isinstance(b, Mixture):
        raise TypeError("a and b must be two Mixtures or two signals, not one of each")
    else:
        curves, minima, spurious = _core.estimated_landscape(floats(a, "a", 1), floats(b, "b", 1))
    angles, entropy, information = np.array(curves)
    entropy_minima, information_minima = (
        [Minimum(angle, value / nats, mixing) for angle, value, mixing in found] for found in minima
    )
    return Landscape(
        angles,
        entropy / nats,
        information / nats,
        entropy_minima,
        information_minima,
        np.array(spurious),
    )
