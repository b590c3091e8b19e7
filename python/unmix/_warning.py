"""How the package tells what it found in the data."""

import warnings
from collections.abc import Iterable


class UnmixWarning(UserWarning):
    """Something that a fit or a reader found in its data, or did about it."""


def announce(notices: Iterable[str]) -> None:
    """Warns of each notice, at the line that called the caller."""
    for notice in notices:
        warnings.warn(notice, UnmixWarning, stacklevel=3)
