"""Unmix behind the signature of python-picard's `picard`."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_scalar

from unmix._ica import ICA
from unmix._principal import Data, Floats, leading
from unmix._warning import announce


def picard(
    X: ArrayLike,
    fun: object = "tanh",
    n_components: int | None = None,
    ortho: bool = True,
    extended: bool | None = None,
    whiten: bool = True,
    return_X_mean: bool = False,
    return_n_iter: bool = False,
    centering: bool = True,
    max_iter: int = 500,
    tol: float = 1e-7,
    m: int = 7,
    ls_tries: int = 10,
    lambda_min: float = 0.01,
    check_fun: bool = True,
    w_init: ArrayLike | None = None,
    fastica_it: int | None = None,
    random_state: object = None,
    verbose: bool = False,
) -> tuple[Any, ...]:
    """Separate `X`, taking and returning what `picard.picard` does.

    The parameters that are not listed here tune Picard's density, constraint and search. They have
    no effect: densities are learned, `W` need not be orthogonal, and nothing is random.

    Parameters
    ----------
    X : array of shape (n_channels, n_samples)
        Channels come first here, as in Picard.
    n_components : int, default=None
        How many leading principal components to separate. By default, the data's rank.
    whiten : bool, default=True
        If False, `K` is None and `W` applies to `X` itself, which need not be white.
    return_X_mean, return_n_iter : bool, default=False
        Whether the result goes on with the channels' means, and with the number of iterations.
    centering : bool, default=True
        If False, `Y` keeps the means. The matrices are the same.
    max_iter : int, default=500
        The most steps of descent.
    w_init : array of shape (n_components, n_components), default=None
        The `W` to start from.

    Returns
    -------
    K : array of shape (n_components, n_channels), or None
        The whitening by principal components.
    W : array of shape (n_components, n_components)
        The unmixing of the whitened data.
    Y : array of shape (n_components, n_samples)
        The sources, `W @ K @ (X - X_mean[:, None])`, of unit variance.

    Examples
    --------
    >>> x = np.random.default_rng(0).laplace(size=(5000, 2)) @ [[2, 1], [0.5, 1]]
    >>> K, W, Y = unmix.picard(x.T)
    >>> np.allclose(Y, W @ K @ (x - x.mean(axis=0)).T)
    True
    """
    data = Data(check_array(X, dtype=np.float64, ensure_all_finite=False).T)
    channels = data.x.shape[1]
    if n_components is not None:
        check_scalar(n_components, "n_components", Integral, min_val=1)
    if not whiten:
        if n_components is not None:
            warnings.warn("n_components has no effect with whiten=False", stacklevel=2)
        n_components = channels
    elif n_components is None and w_init is not None:
        n_components = len(np.asarray(w_init))

    fitted, back = data, np.eye(channels)
    if n_components is not None and n_components < channels:
        rank = data.rank(n_jobs=None)
        if rank is None or n_components < rank:
            fitted, back = leading(data, n_components)

    ica = ICA(n_components, max_iter=max_iter)
    if w_init is not None:
        start = check_array(w_init, dtype=np.float64)
        if start.shape != (n_components, n_components):
            raise ValueError(f"w_init must have the shape {(n_components, n_components)}")
        if whiten:
            span = back @ fitted.fit(ICA(n_components, max_iter=0)).mixing_
            start = start @ _whitening(data.x, span) @ back
        ica.start = start
    announce(fitted.fit(ica).notices_)

    mixing = back @ ica.mixing_
    whitening = _whitening(data.x, mixing) if whiten else None
    square = ica.components_ if whitening is None else np.linalg.inv(whitening @ mixing)
    mean = data.x.mean(axis=0) if centering else np.zeros(channels)
    sources = (square if whitening is None else square @ whitening) @ (data.x - mean).T
    result: tuple[Any, ...] = (whitening, square, sources)
    return result + (mean,) * return_X_mean + (ica.n_iter_,) * return_n_iter


def _whitening(x: Floats, span: Floats) -> Floats:
    """The principal axes in the `span` of some columns, at unit variance and with Picard's signs."""
    basis = np.linalg.qr(span).Q
    variances, rotation = np.linalg.eigh(np.atleast_2d(np.cov((x @ basis).T, bias=True)))
    rows = (basis @ rotation / np.sqrt(variances)).T[::-1]
    largest = np.take_along_axis(rows, np.abs(rows).argmax(axis=1, keepdims=True), axis=1)
    whitening: Floats = rows * np.sign(largest)
    return whitening
