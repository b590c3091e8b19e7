"""The page on which a user decides what to remove."""

import math
import os
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, cast

from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from unmix import _core

if TYPE_CHECKING:
    from unmix._estimator import Rows, Stretches
    from unmix._ica import ICA

# Telephones use this rate, and few recordings of the body reach it.
_SLOWEST_AUDIO = 8000


class ReportMixin:
    """Gives `ICA` its `report` method."""

    def report(
        self,
        X: ArrayLike,
        path: str | os.PathLike[str],
        channels: Iterable[str] | None = None,
        *,
        audio: bool | None = None,
        breaks: "Rows" = (),
        leave_out: "Stretches" = (),
    ) -> None:
        """Write the verdicts and plots of each component to one HTML file, which works offline.

        Parameters
        ----------
        X : array of shape (n_samples, n_channels)
            The data that was fitted.
        path : str or path
            The file to write. One that exists is replaced, once the new one is whole.
        channels : list of str, default=None
            The channels' names. Those of the 10-20 or 10-10 system give scalp maps. By default,
            the names that were fitted, or numbers.
        audio : bool, default=None
            Whether each source gets a player. By default, where `rate` is 8 kHz or more.
        breaks, leave_out
            What was passed to `fit`.
        """
        ica = cast("ICA", self)
        unmixing, options = ica._unmixing(), ica._options(breaks, leave_out)
        x = ica._samples(X)
        given = (options["names"] or range(x.shape[1])) if channels is None else channels
        names = [str(name) for name in given]
        if isinstance(channels, str) or len(names) != x.shape[1]:
            raise ValueError(f"channels must be a list of {x.shape[1]} names, one for each column")
        if ica.rate is None:
            if audio:
                raise ValueError("audio needs the sampling rate: set the estimator's rate")
        elif not 0 < check_scalar(ica.rate, "rate", Real) < math.inf:
            raise ValueError(f"rate must be a number above 0, not {ica.rate}")
        facts: _core._Facts = {
            "title": f"{type(ica).__name__} of {len(names)} channels",
            "channels": names,
            "breaks": options["breaks"],
            "rate": ica.rate,
            "audio": (ica.rate or 0) >= _SLOWEST_AUDIO if audio is None else audio,
            "temporal": options["temporal"],
            "variance_explained": ica.explained_variance_ratio_.tolist(),
            "rank": ica.rank_,
            "converged": ica.converged_,
            "iterations": ica.n_iter_,
            "notes": ica.notices_,
        }
        _core.report(x, unmixing, unmixing.trust(x, options), facts, path)
