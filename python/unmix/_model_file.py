"""Estimators from the command line's `model.json`."""

import os

import numpy as np

from unmix import _core
from unmix._ica import ICA, TemporalICA


def load(path: str | os.PathLike[str]) -> ICA:
    """The fitted estimator in a file from `save` or `unmix separate`, with every number exact.

    The file's channel names become `feature_names_in_`. A file that is damaged, or that needs a
    later release, raises `ValueError`.
    """
    saved = _core.load(path)
    count, channels = saved["components"].shape
    rank = saved["fit"][2] if saved["fit"] else channels
    high_pass, rate = saved["high_pass"] or (None, saved["rate"])
    kind = TemporalICA if saved["temporal"] else ICA
    ica = kind(None if count == rank else count, rate=rate, high_pass=high_pass)

    ica.components_, ica.mixing_, ica.mean_ = saved["components"], saved["mixing"], saved["mean"]
    ica.n_features_in_, ica.notices_ = channels, []
    ica._fitted_high_pass, ica._loaded = saved["high_pass"], saved
    if saved["channels"]:
        ica.feature_names_in_ = np.array([name for name, _, _ in saved["channels"]], dtype=object)
    if saved["fit"]:
        ica.converged_, ica.n_iter_, ica.rank_, shares = saved["fit"]
        ica.explained_variance_ratio_ = np.array(shares)
    return ica
