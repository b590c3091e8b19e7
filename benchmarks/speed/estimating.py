"""Entropy, mutual information and their gradients, on ten times more samples in turn."""

from collections.abc import Iterator
from functools import partial

import peers
import unmix
from inputs import mixture
from scipy.stats import differential_entropy
from separating import on_array
from timing import Race

SFD_METHODS = ("mixture", "polynomial", "histogram", "kernel", "pham")


def estimators() -> Iterator[Race]:
    sizes = mixture(2, 30_000), mixture(2, 300_000)
    for x in sizes:
        yield on_array(
            "Entropy",
            "entropy",
            x,
            lambda x: unmix.entropy(x[:, 0]),
            f"{len(x):,}",
            SciPy=lambda x: differential_entropy(x[:, 0]),
        )
    for x in sizes:
        yield on_array(
            "Mutual information",
            "information",
            x,
            lambda x: unmix.mutual_information(*x.T),
            **{"scikit-learn": lambda x: peers.information(*x.T)},
        )
    for x in sizes:
        yield on_array("Score", "score", x, lambda x: unmix.score(x[:, 0]), f"{len(x):,}")
    for method in SFD_METHODS:
        for x in sizes:
            estimate = partial(unmix.score_difference, method=method)
            yield on_array(f"SFD, {method}", method, x, estimate)
    for x in sizes:
        yield on_array("Landscape", "landscape", x, lambda x: unmix.landscape(*x.T))
    for x in mixture(2, 3000), sizes[0]:
        yield on_array("Descent on the SFD", "descend", x, unmix.descend)
