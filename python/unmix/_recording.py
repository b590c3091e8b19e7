"""Recordings from files."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from unmix import _core
from unmix._warning import announce


@dataclass(frozen=True, eq=False)
class Recording:
    """Channels of a file that share a sampling rate.

    Attributes
    ----------
    samples : array of shape (n_samples, n_channels)
        The values, in the file's physical units. Audio lies between -1 and 1.
    channels : list of str
        A different name for each column. Where the file has none, they are "0", "1" and so on.
    rate : float or None
        Samples per second, where the file tells.
    units : list of str
        Each column's unit as the file spells it, or "".
    signals : list of str
        The channels to separate: all but triggers, and oxygen, breathing or motion beside EEG.
    others : list of str
        What was not read: channels at other rates, and a table's time and text columns.
    breaks : list of int
        The first row after each gap in time, for `ICA.fit`.
    bad : list of (int, int)
        The start and stop rows of each stretch annotated "BAD...", for `ICA.fit` to leave out.

    Examples
    --------
    >>> np.savetxt("rest.csv", [[0, 1, 2], [0.5, 3, 4]], delimiter=",", header="time,Fz,Cz")
    >>> unmix.read("rest.csv")
    Recording(channels=['Fz', 'Cz'], rate=2.0, others=['time'])
    """

    samples: NDArray[np.float64] = field(repr=False)
    channels: list[str]
    rate: float | None
    units: list[str] = field(repr=False)
    signals: list[str] = field(repr=False)
    others: list[str]
    breaks: list[int] = field(repr=False)
    bad: list[tuple[int, int]] = field(repr=False)


def read(path: str | os.PathLike[str], channels: Iterable[str] | None = None) -> Recording:
    """Read an EDF, BDF, WAV, FLAC or NumPy file, or a table such as CSV.

    Nothing is resampled. By default the channels are those at the file's most common rate; name
    `channels` to get others. A file that cannot be opened raises `OSError`, and one that is damaged
    raises `ValueError` with the place and the cause.

    >>> np.savetxt("rest.csv", [[0, 1, 2], [0.5, 3, 4]], delimiter=",", header="time,Fz,Cz")
    >>> unmix.read("rest.csv", channels=["Cz"]).samples.tolist()
    [[2.0], [4.0]]
    """
    if channels is not None:
        channels = [channels] if isinstance(channels, str) else list(channels)
    fields, notes = _core.read(path, channels)
    announce(f"{os.fspath(path)}: {note}" for note in notes)
    return Recording(**fields)
