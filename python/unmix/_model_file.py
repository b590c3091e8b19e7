"""Estimators from the command line's `model.json`."""

import os
from typing import cast

import numpy as np

from unmix import _core
from unmix._ica import ICA, TemporalICA
from unmix._models.convolutive import ConvolutiveICA
from unmix._models.post_nonlinear import PostNonlinearICA


def load(path: str | os.PathLike[str]) -> ICA | PostNonlinearICA | ConvolutiveICA:
    """The fitted estimator in a file from `save` or `unmix separate`, with every number exact.

    The file's channel names become `feature_names_in_`. A file that is damaged, or that needs a
    later release, raises `ValueError`.

    >>> x = np.random.default_rng(0).laplace(size=(5000, 2)) @ [[2, 1], [0.5, 1]]
    >>> ica = unmix.ICA().fit(x)
    >>> ica.save("model.json")
    >>> np.array_equal(unmix.load("model.json").components_, ica.components_)
    True
    """
    saved = _core.load(path)
    model = (
        _beyond_linear(cast("_core._SavedModel", saved)) if "unmixing" in saved else _linear(saved)
    )
    model.n_features_in_, model.notices_ = len(model.mean_), []
    if saved["channels"]:
        model.feature_names_in_ = np.array([name for name, _, _ in saved["channels"]], dtype=object)
    if saved["fit"]:
        model.converged_, model.n_iter_, _, shares = saved["fit"]
        model.explained_variance_ratio_ = np.array(shares)
    return model


def _beyond_linear(saved: "_core._SavedModel") -> PostNonlinearICA | ConvolutiveICA:
    model: PostNonlinearICA | ConvolutiveICA
    if isinstance(unmixing := saved["unmixing"], _core.PostNonlinearUnmixing):
        model = PostNonlinearICA()._adopt(unmixing)
    else:
        components, *_, rate = unmixing.parts()
        _, count, channels = components.shape
        model = ConvolutiveICA(rate, None if count == channels else count)._adopt(unmixing)
    model._loaded = {"rate": saved["rate"], "channels": saved["channels"], "fit": saved["fit"]}
    return model


def _linear(saved: "_core._Saved") -> ICA:
    count, channels = saved["components"].shape
    rank = saved["fit"][2] if saved["fit"] else channels
    high_pass, rate = saved["high_pass"] or (None, saved["rate"])
    kind = TemporalICA if saved["temporal"] else ICA
    ica = kind(None if count == rank else count, rate=rate, high_pass=high_pass)

    ica.components_, ica.mixing_, ica.mean_ = saved["components"], saved["mixing"], saved["mean"]
    ica._fitted_high_pass, ica._loaded = saved["high_pass"], saved
    if saved["fit"]:
        ica.rank_ = rank
    return ica
