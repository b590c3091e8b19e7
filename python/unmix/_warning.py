"""How the package tells what it found in the data."""

import warnings
from collections.abc import Iterable


class UnmixWarning(UserWarning):
    """Something that a fit or a reader found in its data, or did about it.

    >>> import warnings
    >>> x = np.random.default_rng(0).laplace(size=(5000, 2)) @ [[2, 1], [0.5, 1]]
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always", unmix.UnmixWarning)
    ...     ica = unmix.ICA().fit(np.column_stack([x, np.zeros(len(x))]))
    >>> print(caught[0].message)
    flat, and left out of the fit: channel 2
    """


def announce(notices: Iterable[str]) -> None:
    """Warns of each notice, at the line that called the caller."""
    for notice in notices:
        warnings.warn(notice, UnmixWarning, stacklevel=3)
