"""Linear separation as a scikit-learn transformer."""

import os
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, check_scalar
from sklearn.utils.validation import check_is_fitted

from unmix import _core
from unmix._estimator import Estimator, Rows, Stretches, as_samples, thread_limit
from unmix._report import ReportMixin
from unmix._trust import Trust
from unmix._warning import announce


class ICA(ReportMixin, Estimator):
    """Independent component analysis that learns each source's density.

    Nothing is random: the same data gives the same components on any thread count.

    Parameters
    ----------
    n_components : int, default=None
        How many components to find, among the leading principal components of the channels
        scaled to unit variance. By default, the data's rank above its own rounding noise.
    start : array of shape (n_components, n_channels), default=None
        An unmixing matrix to start from. By default, the symmetric whitening.
    rate : float, default=None
        The sampling rate in hertz. `high_pass` needs it.
    high_pass : float, default=None
        The cutoff in hertz of a zero-phase filter, which becomes part of the model.
    n_jobs : int, default=None
        The most threads to use. By default and at -1, one a core, or `OMP_NUM_THREADS` where that
        is set, as it is in joblib's and Dask's worker processes. -2 leaves one core free.
    max_iter : int, default=1000
        The most steps of descent.

    Attributes
    ----------
    components_ : array of shape (n_components, n_channels)
        The unmixing matrix. Components have unit variance on the fitted samples, and come in
        order of the variance that they explain.
    mixing_ : array of shape (n_channels, n_components)
        Each component's weights on the channels. The largest of each is positive.
    mean_ : array of shape (n_channels,)
        Each channel's mean on the fitted samples, after the filter.
    explained_variance_ratio_ : array of shape (n_components,)
        Each component's share of the channels' variance.
    rank_ : int or None
        The data's rank, unless a few components were taken from over 512 channels.
    n_iter_ : int
        The steps of descent that were taken.
    converged_ : bool
        Whether a further step would be small beside the estimate's own sampling error.
    notices_ : list of str
        What the fit found in the data. Each is also raised as an `UnmixWarning`.

    Examples
    --------
    >>> import numpy as np, unmix
    >>> sources = np.random.default_rng(0).laplace(size=(5000, 2))
    >>> x = sources @ np.array([[2.0, 1.0], [0.5, 1.0]])
    >>> found = unmix.ICA().fit_transform(x)
    >>> bool(np.corrcoef(found[:, 0], sources[:, 0])[0, 1] > 0.99)
    True
    """

    def __init__(
        self,
        n_components: int | None = None,
        start: ArrayLike | None = None,
        rate: float | None = None,
        high_pass: float | None = None,
        n_jobs: int | None = None,
        max_iter: int = 1000,
    ) -> None:
        self.n_components = n_components
        self.start = start
        self.rate = rate
        self.high_pass = high_pass
        self.n_jobs = n_jobs
        self.max_iter = max_iter

    def fit(
        self, X: ArrayLike, y: object = None, *, breaks: Rows = (), leave_out: Stretches = ()
    ) -> "ICA":
        """Separate `X`, of shape (n_samples, n_channels). `y` is ignored.

        `breaks` are the rows at which time jumps, as between epochs. `leave_out` holds the (start,
        stop) rows of stretches not to fit, which may hold NaN. No filter runs across either.

        >>> import numpy as np, unmix
        >>> x = np.random.default_rng(0).laplace(size=(2000, 2)) @ [[2, 1], [1, 1]]
        >>> x[100:120] = np.nan
        >>> unmix.ICA().fit(x, leave_out=[(100, 120)]).converged_
        True
        """
        self._fit(self._samples(X, reset=True), breaks, leave_out, self._names())
        announce(self.notices_)
        return self

    def trust(self, X: ArrayLike, *, breaks: Rows = (), leave_out: Stretches = ()) -> Trust:
        """A verdict, a leak and a reason for each component. Pass what was passed to `fit`.

        >>> import numpy as np, unmix
        >>> x = np.random.default_rng(0).laplace(size=(5000, 2)) @ [[2, 1], [1, 1]]
        >>> list(unmix.ICA().fit(x).trust(x).verdict)
        ['reliable', 'reliable']
        """
        return Trust.from_core(self._trust(X, breaks, leave_out))

    def save(self, path: str | os.PathLike[str], trust: Trust | None = None) -> None:
        """Write the command line's `model.json`, with the verdicts of `trust` if that is given.

        A file at `path` is replaced in one step, or else left as it was.

        >>> import numpy as np, tempfile, unmix
        >>> x = np.random.default_rng(0).laplace(size=(2000, 2)) @ [[2, 1], [1, 1]]
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     unmix.ICA().fit(x).save(f"{folder}/model.json")
        ...     unmix.load(f"{folder}/model.json").components_.shape
        (2, 2)
        """
        check_is_fitted(self, "components_")
        saved: _core._Saved = {
            "temporal": isinstance(self, TemporalICA),
            "components": self.components_,
            "mixing": self.mixing_,
            "mean": self.mean_,
            "high_pass": self._fitted_high_pass,
            "rate": self.rate,
            "channels": [(name, "", c) for c, name in enumerate(self._names())] or None,
            "fit": None,
            "trust": None,
        }
        if self._loaded:
            # Units, positions and verdicts have no attribute, and must not get lost.
            saved["channels"], saved["trust"] = self._loaded["channels"], self._loaded["trust"]
        if hasattr(self, "converged_"):
            shares = list(self.explained_variance_ratio_)
            saved["fit"] = self.converged_, self.n_iter_, self.rank_, shares
        if trust is not None:
            components = list(zip(trust.verdict, trust.leak, trust.reason, strict=True))
            saved["trust"] = components, trust.groups, trust.delayed
        _core.save(path, saved)

    def _trust(self, X: ArrayLike, breaks: Rows = (), leave_out: Stretches = ()) -> _core.Trust:
        unmixing, options = self._unmixing(), self._options(breaks, leave_out)
        return unmixing.trust(self._samples(X), options)

    def _fit(self, x: NDArray[Any], breaks: Rows, leave_out: Stretches, names: list[str]) -> "ICA":
        fit = _core.fit(x, {**self._options(breaks, leave_out), "names": names})
        self.components_, self.mixing_, self.mean_ = fit.components, fit.mixing, fit.mean
        self.explained_variance_ratio_, self.rank_ = fit.variance_explained, fit.rank
        self.n_iter_, self.converged_, self.notices_ = fit.iterations, fit.converged, fit.notices
        self._fitted_high_pass = self._cutoff_and_rate()
        self._loaded: _core._Saved | None = None
        return self

    def _options(self, breaks: Rows = (), leave_out: Stretches = ()) -> "_core._Options":
        return {
            **self._shared_options(breaks, leave_out),
            "temporal": isinstance(self, TemporalICA),
            "start": None if self.start is None else np.array(check_array(self.start), float),
            "high_pass": self._cutoff_and_rate(),
            "max_iterations": check_scalar(self.max_iter, "max_iter", Integral, min_val=0),
        }

    def _cutoff_and_rate(self) -> tuple[float, float] | None:
        if not self.high_pass:
            return None
        if self.rate is None:
            raise ValueError("high_pass needs the sampling rate: pass rate too")
        cutoff = check_scalar(self.high_pass, "high_pass", Real)
        return cutoff, check_scalar(self.rate, "rate", Real)

    def _unmixing(self) -> _core.Unmixing:
        check_is_fitted(self, "components_")
        return _core.Unmixing(
            self.components_,
            self.mixing_,
            self.mean_,
            self._fitted_high_pass,
            thread_limit(self.n_jobs),
        )


class TemporalICA(ICA):
    """As `ICA`, for rows in time order: it minimises the mutual information *rate*.

    Each source is described by its density or by its spectrogram, whichever fits it better. That
    leaves far less error on signals with a spectrum or a changing loudness, and separates Gaussian
    sources whose spectra differ. The parameters, attributes and methods are those of `ICA`.

    Examples
    --------
    >>> import numpy as np, unmix
    >>> noise = np.random.default_rng(0).normal(size=(5001, 2))
    >>> sources = noise[1:] + noise[:-1] * [0.9, -0.9]
    >>> found = unmix.TemporalICA().fit_transform(sources @ [[2, 1], [1, 1]])
    >>> bool(np.corrcoef(found[:, 0], sources[:, 0])[0, 1] > 0.99)
    True
    """


def extract(x: ArrayLike, count: int = 1) -> NDArray[np.float64]:
    """The (count, channels) unmixing rows of the sources of least entropy, least first.

    Each is a minimum of one output's entropy at unit variance, and never a mixing one.
    `x` is (samples, channels), and the sources are `(x - x.mean(0)) @ rows.T`.

    >>> import numpy as np, unmix
    >>> x = np.random.default_rng(0).laplace(size=(2000, 2)) @ [[2, 1], [1, 1]]
    >>> unmix.extract(x).shape
    (1, 2)
    """
    check_scalar(count, "count", Integral, min_val=1)
    return _core.extract(as_samples(x), count)
