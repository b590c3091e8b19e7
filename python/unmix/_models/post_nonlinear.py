"""The separation of distorted channels, as a scikit-learn transformer."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from unmix import _core
from unmix._estimator import Rows, Stretches, thread_limit
from unmix._models.separator import Separator
from unmix._warning import announce


class PostNonlinearICA(Separator):
    """Separates a mixture that each of 2 to 16 sensors has bent through an increasing curve.

    It learns a smooth correction for each channel together with the matrix. Rows may come in any
    order, but where that is the order of time, it is used. Nothing is random.

    Parameters
    ----------
    n_jobs : int, default=None
        The most threads to use. By default one a core, or `OMP_NUM_THREADS` where that is set.
    n_components : int, default=None
        How many sources to find. By default, as many as the corrected channels hold.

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
        For each pair, how much of one's variation the other explains: 0 where they are
        independent, and 1 on the diagonal. A good separation leaves under 0.1.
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

    def __init__(self, n_jobs: int | None = None, *, n_components: int | None = None) -> None:
        self.n_jobs = n_jobs
        self.n_components = n_components

    def fit(
        self, X: ArrayLike, y: object = None, *, breaks: Rows = (), leave_out: Stretches = ()
    ) -> "PostNonlinearICA":
        """Separate `X`, of shape (n_samples, n_channels). `y` is ignored.

        `breaks` are the rows at which time jumps. `leave_out` holds the (start, stop) rows of
        stretches not to fit, which may hold NaN.

        >>> import numpy as np, unmix
        >>> x = np.tanh(np.random.default_rng(0).uniform(-1, 1, (2000, 2)) @ [[2, 1], [-1, 2]])
        >>> x[:100] = np.nan
        >>> unmix.PostNonlinearICA().fit(x, leave_out=[(0, 100)]).distorted_
        True
        """
        samples = self._samples(X, reset=True)
        fit = _core.fit_post_nonlinear(samples, self._shared_options(breaks, leave_out))
        self._adopt(fit.unmixing)._record(fit)
        self.converged_ = fit.converged
        announce(self.notices_)
        return self

    def correct(self, X: ArrayLike) -> NDArray[np.float64]:
        """The channels of `X` without their distortion, but still mixed.

        >>> import numpy as np, unmix
        >>> mixed = np.random.default_rng(0).uniform(-1, 1, (2000, 2)) @ [[2, 1], [-1, 2]]
        >>> corrected = unmix.PostNonlinearICA().fit(np.exp(mixed)).correct(np.exp(mixed))
        >>> bool(np.corrcoef(mixed[:, 0], corrected[:, 0])[0, 1] > 0.99)
        True
        """
        return self._unmixing().corrected(self._samples(X))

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
