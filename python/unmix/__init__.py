"""Blind source separation that learns each source's density and leaves spurious minima."""

from unmix._core import __version__

__all__ = ["__version__"]
