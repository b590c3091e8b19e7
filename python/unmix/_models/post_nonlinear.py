"""The separation of distorted channels, as a scikit-learn transformer."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from unmix import _core
from unmix._ica import _ARRAY, thread_limit
from unmix._models.separator import Separator
from unmix._warning import announce


class PostNonlinearICA(Separator):
    """Separates a mixture that each of 2 to 16 sensors has bent through an increasing curve.

    It learns a smooth correction for each channel together with the matrix. There are as many
    sources as channels. Nothing is random.

    Parameters
    ----------
    n_jobs : int, default=None
        The most threads to use. By default one a core, or `OMP_NUM_THREADS` where that is set.

    Attributes
    ----------
    curves_ : list of arrays of shape (n_knots, 3)
        Each channel's correction. A row holds a value of the channel, the corrected value, and
        the slope there. The slope runs straight between rows, and is constant beyond them.
    distorted_ : bool
        Whether the data showed any distortion. If not, the curves are straight and the sources
        are those of `ICA`.
    components_, mixing_, mean_, explained_variance_ratio_ : arrays
        As in `ICA`, for the corrected channels.
    dependence_ : array of shape (n_components, n_components)
        The mutual information in nats that is left between each pair, with NaN on the diagonal.
    n_iter_ : int
        The steps of descent on the curves.
    converged_ : bool
        Whether both the curves and the matrix came to rest.
    notices_ : list of str
        What the fit found in the data. Each is also raised as an `UnmixWarning`.

    Examples
    --------
    >>> import numpy as np, unmix
    >>> sources = np.random.default_rng(0).uniform(-1, 1, size=(5000, 2))
    >>> x = np.tanh(sources @ np.array([[2.0, 1.0], [-1.0, 2.0]]))
    >>> found = unmix.PostNonlinearICA().fit_transform(x)
    >>> bool(abs(np.corrcoef(sources[:, 0], found.T)[0, 1:]).max() > 0.99)
    True
    """

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: object = None) -> "PostNonlinearICA":
        """Separate `X`, of shape (n_samples, n_channels). `y` is ignored."""
        fit = _core.fit_post_nonlinear(self._samples(X, reset=True), self._options())
        self._adopt(fit.unmixing)._record(fit)
        self.converged_ = fit.converged
        announce(self.notices_)
        return self

    def correct(self, X: ArrayLike) -> NDArray[np.float64]:
        """The channels of `X` without their distortion, but still mixed."""
        return self._unmixing().corrected(self._samples(X))

    def inverse_transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The channels, distorted as they were recorded, that the sources `X` would give."""
        return self._unmixing().remixed(check_array(X, **_ARRAY))

    def _adopt(self, unmixing: _core.PostNonlinearUnmixing) -> "PostNonlinearICA":
        self.curves_, self.components_, self.mixing_, self.mean_ = unmixing.parts()
        self.distorted_ = unmixing.is_distorted()
        return self

    def _summary(self) -> tuple[bool, int, int | None, list[float]]:
        shares = list(self.explained_variance_ratio_)
        return self.converged_, self.n_iter_, len(shares), shares

    def _unmixing(self) -> _core.PostNonlinearUnmixing:
        check_is_fitted(self, "components_")
        matrices = self.components_, self.mixing_, self.mean_
        return _core.PostNonlinearUnmixing(self.curves_, *matrices, thread_limit(self.n_jobs))
