"""A separation in the form that MNE and Picard keep: principal axes, then a square matrix.

Both take the mixing matrix to be the unmixing's pseudo-inverse, which holds only in the span of
principal axes. `ICA` finds its axes on channels scaled to unit variance, so they differ from theirs.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr
from sklearn.decomposition import PCA

from unmix._estimator import Rows, Stretches
from unmix._ica import ICA

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Data:
    """(samples, channels), with `breaks` and `leave_out` as in `ICA.fit`."""

    x: Floats
    breaks: Rows = ()
    leave_out: Stretches = ()
    names: list[str] = field(default_factory=list)

    def kept(self) -> Floats:
        """A copy of the rows that are fitted."""
        keep = np.ones(len(self.x), dtype=bool)
        for start, stop in self.leave_out:
            keep[start:stop] = False
        return self.x[keep]

    def fit(self, ica: ICA) -> ICA:
        return ica._fit(self.x, self.breaks, self.leave_out, self.names)

    def rank(self, n_jobs: int | None) -> int | None:
        return self.fit(ICA(n_components=1, max_iter=0, n_jobs=n_jobs)).rank_


def leading(data: Data, count: int, scales: Floats | float = 1.0) -> tuple[Data, Floats]:
    """The part of `data / scales` in its `count` leading axes, and the matrix back to all channels.

    That part is given as it shows on `count` of the channels, and not as principal components,
    because whitened channels are a far better start for a fit.
    """
    scaled = data.kept() / scales
    centre = scaled.mean(axis=0)
    axes = PCA(count, random_state=0, copy=False).fit(scaled - centre).components_
    chosen = np.sort(qr(axes, mode="r", pivoting=True)[1][:count])
    part = (data.x / scales - centre) @ axes.T @ axes[:, chosen]
    back = np.linalg.solve(axes[:, chosen], axes).T * np.reshape(scales, (-1, 1))
    return Data(part, data.breaks, data.leave_out), back
