"""Linear separation as a scikit-learn transformer."""

import warnings
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from unmix import _core
from unmix._trust import Trust

# The core reads these types in place, and names the row and channel of a NaN itself.
_ARRAY: dict[str, Any] = {
    "dtype": [np.float64, np.float32, np.int32, np.int16],
    "ensure_all_finite": False,
}


class UnmixWarning(UserWarning):
    """Something that a fit found in its data, or did about it."""


class ICA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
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
        The most threads to use. By default one a core, or `OMP_NUM_THREADS` where that is set.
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

    def fit(self, X: ArrayLike, y: object = None) -> "ICA":
        """Separate `X`, of shape (n_samples, n_channels). `y` is ignored."""
        return self._fit(X, breaks=[])

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The sources of `X`, filtered if the model has a filter."""
        return self._unmixing().sources(validate_data(self, X, reset=False, **_ARRAY))

    def inverse_transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The channels that the sources `X` would give. What a filter took out stays out."""
        return self._unmixing().remixed(check_array(X, **_ARRAY))

    def clean(self, X: ArrayLike, remove: Iterable[int]) -> NDArray[np.float64]:
        """`X`, unfiltered, less the components to `remove`. Each channel keeps its mean."""
        components = [check_scalar(k, "each of remove", Integral, min_val=0) for k in remove]
        return self._unmixing().cleaned(validate_data(self, X, reset=False, **_ARRAY), components)

    def trust(self, X: ArrayLike) -> Trust:
        """A verdict, a leak and a reason for each component, from the data that was fitted."""
        return Trust.from_core(self._trust(X, breaks=[]))

    def _trust(self, X: ArrayLike, breaks: list[int]) -> _core.Trust:
        unmixing = self._unmixing()
        return unmixing.trust(validate_data(self, X, reset=False, **_ARRAY), self._options(breaks))

    def _fit(self, X: ArrayLike, breaks: list[int]) -> "ICA":
        fit = _core.fit(validate_data(self, X, **_ARRAY), self._options(breaks))
        self.components_, self.mixing_, self.mean_ = fit.components, fit.mixing, fit.mean
        self.explained_variance_ratio_, self.rank_ = fit.variance_explained, fit.rank
        self.n_iter_, self.converged_, self.notices_ = fit.iterations, fit.converged, fit.notices
        self._fitted_high_pass = self._cutoff_and_rate()
        for notice in self.notices_:
            warnings.warn(notice, UnmixWarning, stacklevel=3)
        return self

    def _options(self, breaks: list[int]) -> "_core._Options":
        if self.n_components is not None:
            check_scalar(self.n_components, "n_components", Integral, min_val=1)
        return {
            "temporal": isinstance(self, TemporalICA),
            "components": self.n_components,
            "start": None if self.start is None else check_array(self.start, dtype=float),
            "high_pass": self._cutoff_and_rate(),
            "max_iterations": check_scalar(self.max_iter, "max_iter", Integral, min_val=0),
            "threads": self._threads(),
            "breaks": breaks,
            "names": list(getattr(self, "feature_names_in_", [])),
        }

    def _cutoff_and_rate(self) -> tuple[float, float] | None:
        if not self.high_pass:
            return None
        if self.rate is None:
            raise ValueError("high_pass needs the sampling rate: pass rate too")
        return check_scalar(self.high_pass, "high_pass", Real), check_scalar(
            self.rate, "rate", Real
        )

    def _threads(self) -> int | None:
        return None if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    def _unmixing(self) -> _core.Unmixing:
        check_is_fitted(self, "components_")
        return _core.Unmixing(
            self.components_, self.mixing_, self.mean_, self._fitted_high_pass, self._threads()
        )

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)


class TemporalICA(ICA):
    """As `ICA`, for rows in time order: it minimises the mutual information *rate*.

    Each source is described by its density or by its spectrogram, whichever fits it better. That
    leaves far less error on signals with a spectrum or a changing loudness, and separates Gaussian
    sources whose spectra differ. The parameters, attributes and methods are those of `ICA`.
    """


def extract(x: ArrayLike, count: int = 1) -> NDArray[np.float64]:
    """The (count, channels) unmixing rows of the sources of least entropy, least first.

    Each is a minimum of one output's entropy at unit variance, and never a mixing one.
    `x` is (samples, channels), and the sources are `(x - x.mean(0)) @ rows.T`.
    """
    check_scalar(count, "count", Integral, min_val=1)
    return _core.extract(check_array(x, **_ARRAY), count)
