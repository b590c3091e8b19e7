"""Blind source separation that learns each source's density and leaves spurious minima."""

from unmix._core import __version__
from unmix._ica import ICA, UnmixWarning

__all__ = ["ICA", "UnmixWarning", "__version__"]
