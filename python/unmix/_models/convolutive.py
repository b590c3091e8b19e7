"""The separation of a room, as a scikit-learn transformer."""

from numbers import Real

from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from unmix import _core
from unmix._estimator import Rows, Stretches, thread_limit
from unmix._models.separator import Separator
from unmix._warning import announce


class ConvolutiveICA(Separator):
    """Separates sources that reach 2 to 8 microphones with delays and echoes.

    `transform` gives each source as the first channel hears it, row for row and in its units.
    Rows are in time order. Nothing is random. `inverse_transform` gives that channel back as the
    sources' sum, and estimates the others.

    Parameters
    ----------
    rate : float
        The sampling rate in hertz, which sets the length of a frame.
    n_components : int, default=None
        How many sources to find. By default one for each channel, less those that are flat,
        repeated or hear none of the room.
    n_jobs : int, default=None
        The most threads to use. By default one a core, or `OMP_NUM_THREADS` where that is set.

    Attributes
    ----------
    components_ : complex array of shape (n_frequencies, n_components, n_channels)
        The unmixing matrix of each frequency, from 0 to half the rate.
    mixing_ : complex array of shape (n_frequencies, n_channels, n_components)
        The matrices back. A source's column here times its row in `components_` is its part of
        each channel.
    mean_ : array of shape (n_channels,)
        Each channel's mean, which belongs to no source.
    reference_ : int
        The channel at which the sources are heard: the first that hears the room.
    explained_variance_ratio_ : array of shape (n_components,)
        Each source's share of the power at that channel. The loudest comes first.
    dependence_ : array of shape (n_components, n_components)
        For each pair, how much of the variation in one's loudness the other explains: 0 where
        they are independent, and 1 on the diagonal. A good separation leaves under 0.1.
    n_iter_ : int
        The steps of descent that were taken.
    notices_ : list of str
        What the fit found in the data. Each is also raised as an `UnmixWarning`.

    Examples
    --------
    >>> import numpy as np, unmix
    >>> rng = np.random.default_rng(0)
    >>> a, b = rng.normal(size=(2, 80_000)) * rng.exponential(size=(2, 40)).repeat(2000, axis=1)
    >>> x = np.column_stack([a + np.roll(b, 3), np.roll(a, 3) + b])
    >>> found = unmix.ConvolutiveICA(rate=8000).fit_transform(x)
    >>> bool(np.corrcoef(a, found.T)[0, 1:].max() > 0.99)
    True
    """

    def __init__(
        self, rate: float, n_components: int | None = None, n_jobs: int | None = None
    ) -> None:
        self.rate = rate
        self.n_components = n_components
        self.n_jobs = n_jobs

    def fit(
        self, X: ArrayLike, y: object = None, *, breaks: Rows = (), leave_out: Stretches = ()
    ) -> "ConvolutiveICA":
        """Separate `X`, of shape (n_samples, n_channels). `y` is ignored.

        `breaks` are the rows at which time jumps. `leave_out` holds the (start, stop) rows of
        stretches not to fit, which may hold NaN. No frame runs across either.

        >>> import numpy as np, unmix
        >>> rng = np.random.default_rng(0)
        >>> a, b = rng.normal(size=(2, 40_000)) * rng.exponential(size=(2, 40)).repeat(1000, axis=1)
        >>> x = np.column_stack([a + np.roll(b, 3), np.roll(a, 3) + b])
        >>> x[:100] = np.nan
        >>> model = unmix.ConvolutiveICA(rate=4000).fit(x, leave_out=[(0, 100)])
        >>> bool(model.dependence_[0, 1] < 0.1)
        True
        """
        rate, samples = check_scalar(self.rate, "rate", Real), self._samples(X, reset=True)
        fit = _core.fit_convolutive(samples, rate, self._shared_options(breaks, leave_out))
        self._adopt(fit.unmixing)._record(fit)
        announce(self.notices_)
        return self

    def _adopt(self, unmixing: _core.ConvolutiveUnmixing) -> "ConvolutiveICA":
        parts = unmixing.parts()
        self.components_, self.mixing_, self.mean_, self.reference_, self._fitted_rate = parts
        return self

    def _unmixing(self) -> _core.ConvolutiveUnmixing:
        check_is_fitted(self, "components_")
        matrices = self.components_, self.mixing_, self.mean_
        return _core.ConvolutiveUnmixing(
            *matrices, self.reference_, self._fitted_rate, thread_limit(self.n_jobs)
        )
