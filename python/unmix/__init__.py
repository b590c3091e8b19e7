"""Blind source separation that learns each source's density and leaves spurious minima."""

from unmix._core import __version__
from unmix._ica import ICA, TemporalICA, UnmixWarning, extract
from unmix._information.landscapes import Landscape, Minimum, landscape
from unmix._information.measures import (
    entropy,
    mutual_information,
    pairwise_mutual_information,
    score,
)
from unmix._information.mixtures import JointMixture, Mixture
from unmix._information.sfd import Comparison, compare_estimator, descend, score_difference
from unmix._models.convolutive import ConvolutiveICA
from unmix._trust import Trust

__all__ = [
    "ICA",
    "Comparison",
    "ConvolutiveICA",
    "JointMixture",
    "Landscape",
    "Minimum",
    "Mixture",
    "TemporalICA",
    "Trust",
    "UnmixWarning",
    "__version__",
    "compare_estimator",
    "descend",
    "entropy",
    "extract",
    "landscape",
    "mutual_information",
    "pairwise_mutual_information",
    "score",
    "score_difference",
]
