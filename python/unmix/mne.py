"""Separation of MNE-Python's Raw and Epochs. Only this module needs MNE."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Literal

import numpy as np
from sklearn.utils import check_scalar

from unmix._ica import ICA, TemporalICA
from unmix._principal import Data, Floats, leading
from unmix._warning import announce

try:
    import mne
except ModuleNotFoundError as error:
    error.msg = f"{error.msg}. unmix.mne needs MNE-Python: pip install mne"
    raise

__all__ = ["fit"]

_METHODS = {"ica": ICA, "temporal": TemporalICA}
_VERDICTS = ("reliable", "dependent", "unreliable")
# Where MNE or EEGLAB joined two stretches, and anything bad, which may last no time at all.
_SEAMS = ("bad", "edge", "boundary")
# The relative variance below which MNE itself calls an axis unstable.
_NEGLIGIBLE = 1e-6


def fit(
    inst: mne.io.BaseRaw | mne.BaseEpochs,
    n_components: int | None = None,
    *,
    picks: Any = None,
    reject_by_annotation: bool = True,
    method: Literal["ica", "temporal"] = "ica",
    max_iter: int = 1000,
    n_jobs: int | None = None,
) -> mne.preprocessing.ICA:
    """Separate a recording, which is left as it is, and judge the components.

    Parameters
    ----------
    inst : mne.io.Raw or mne.Epochs
        As for any ICA, it should be high-pass filtered at about 1 Hz. All epochs are used.
    n_components : int, default=None
        How many leading principal components to separate. By default, the data's rank.
    picks : str, list or slice, default=None
        The channels, as in `mne.preprocessing.ICA.fit`. By default, the good data channels.
    reject_by_annotation : bool, default=True
        Whether to leave out the stretches of a Raw whose annotations start with "bad".
    method : {"ica", "temporal"}, default="ica"
        Whether to fit `unmix.ICA` or `unmix.TemporalICA`.
    max_iter, n_jobs : int
        As in `unmix.ICA`.

    Returns
    -------
    mne.preprocessing.ICA
        Its `labels_` list the "reliable", "dependent" and "unreliable" components.

    Examples
    --------
    >>> import mne
    >>> x = np.random.default_rng(0).laplace(size=(5000, 2)) @ [[2, 1], [0.5, 1]]
    >>> raw = mne.io.RawArray(x.T, mne.create_info(2, 100, "eeg"), verbose="error")
    >>> unmix.mne.fit(raw.filter(1, None, verbose="error")).labels_["reliable"]
    [0, 1]
    """
    if not isinstance(inst, mne.io.BaseRaw | mne.BaseEpochs):
        raise TypeError(f"inst must be a Raw or Epochs, not {type(inst).__name__}")
    if method not in _METHODS:
        raise ValueError(f"method must be 'ica' or 'temporal', not {method!r}")
    if n_components is not None:
        check_scalar(n_components, "n_components", Integral, min_val=2)

    if getattr(inst, "baseline", None) is not None:
        announce(["the epochs are baseline-corrected, which harms ICA: filter them instead"])

    layout = _unfilled(inst.info, picks, count=2, verbose="error")
    data = _projected(_data(inst, layout.ch_names, reject_by_annotation), layout)
    rank = data.rank(n_jobs)
    kept = data.kept()
    mean, covariance = kept.mean(axis=0), np.cov(kept.T)
    scales = _scale_of_each_type(covariance, layout.get_channel_types())

    possible = _significant_axes(covariance, rank)
    count = int(n_components or possible)
    if not 2 <= count <= possible:
        raise ValueError(
            f"the channels have rank {possible}, and MNE takes from 2 components up to the rank"
        )
    fitted, back = data, np.eye(len(scales))
    if rank is None or count < rank:
        fitted, back = leading(data, count, scales)
    ica = fitted.fit(_METHODS[method](count, max_iter=max_iter, n_jobs=n_jobs))
    trust = ica.trust(fitted.x, breaks=fitted.breaks, leave_out=fitted.leave_out)
    if n_components is None and fitted is not data:
        announce([f"the {len(scales)} channels have rank {count}, so there are {count} components"])
    announce([*ica.notices_, trust.warning] if trust.warning else ica.notices_)

    result = _unfilled(inst.info, picks, count, verbose="warning")
    _fill(result, back @ ica.mixing_, mean, covariance, scales)
    result.method, result.fit_params = "unmix", {"method": method}
    result.max_iter, result.n_iter_, result.n_samples_ = max_iter, ica.n_iter_, len(kept)
    if isinstance(inst, mne.BaseEpochs):
        result.current_fit, result.reject_ = "epochs", inst.reject
    result.labels_ = {
        verdict: [k for k in range(count) if trust.verdict[k] == verdict] for verdict in _VERDICTS
    }
    return result


def _unfilled(info: mne.Info, picks: Any, count: int, verbose: str) -> mne.preprocessing.ICA:
    """An ICA that MNE has set up for these channels, and whose numbers mean nothing yet.

    MNE has no hook for another solver. It is given a little noise, since on the recording itself
    its whitening alone would take longer than our fit.
    """
    noise = np.random.default_rng(0).normal(size=(info["nchan"], 2 * info["nchan"] + 16))
    ica = mne.preprocessing.ICA(count, method="infomax", max_iter=0, verbose=verbose)
    return ica.fit(mne.io.RawArray(noise, info, verbose=verbose), picks, verbose=verbose)


def _data(inst: Any, names: list[str], reject_by_annotation: bool) -> Data:
    if isinstance(inst, mne.BaseEpochs):
        epochs = inst.get_data(names, verbose="warning")
        x = epochs.transpose(0, 2, 1).reshape(-1, len(names))
        return Data(x, breaks=range(0, len(x), epochs.shape[2]), names=names)

    breaks, leave_out = [], []
    for annotation in inst.annotations:
        text, onset = annotation["description"].lower(), annotation["onset"] - inst.first_time
        rows = inst.time_as_index([onset, onset + annotation["duration"]], use_rounding=True)
        start, stop = np.clip(rows, 0, inst.n_times).tolist()
        if text.startswith(_SEAMS):
            breaks.append(start)
        if reject_by_annotation and text.startswith("bad"):
            leave_out.append((start, stop))
    return Data(inst.get_data(names).T, breaks, leave_out, names)


def _projected(data: Data, layout: mne.preprocessing.ICA) -> Data:
    """MNE's ICA applies the active projectors again, as they stand on its own channels."""
    if not any(projector["active"] for projector in layout.info["projs"]):
        return data
    identity = mne.EvokedArray(np.eye(len(data.names)), layout.info, verbose="error")
    return replace(data, x=data.x @ layout.apply(identity, verbose="error").data.T)


def _scale_of_each_type(covariance: Floats, types: list[str]) -> Floats:
    """One scale for all channels of a type, since MNE draws its scalp maps after the scaling."""
    same = np.equal.outer(types, types)
    scales = np.sqrt(same @ np.diag(covariance) / same.sum(axis=1))
    return np.where(scales > 0, scales, 1.0)


def _significant_axes(covariance: Floats, rank: int | None) -> int:
    """The rank, less any axis of rounding noise whose grid a filter has hidden."""
    deviations = np.sqrt(np.diag(covariance))
    deviations[deviations == 0] = 1
    variances = np.linalg.eigvalsh(covariance / np.outer(deviations, deviations))[::-1][:rank]
    # The very largest axes may be those of glitches.
    large = np.quantile(variances, 0.9, method="lower")
    return int(np.sum(variances > _NEGLIGIBLE * large))


def _fill(
    ica: mne.preprocessing.ICA, mixing: Floats, mean: Floats, covariance: Floats, scales: Floats
) -> None:
    """Stores a mixing matrix as MNE does: on principal axes of the scaled channels.

    The axes outside the components' span are kept too, or `apply` would drop what lies along them.
    """
    mixing, covariance = mixing / scales[:, None], covariance / np.outer(scales, scales)
    count = mixing.shape[1]
    spans = np.hsplit(np.linalg.qr(mixing, mode="complete").Q, [count])
    axes = np.hstack(
        [span @ np.linalg.eigh(span.T @ covariance @ span)[1][:, ::-1] for span in spans]
    )
    ica.pre_whitener_, ica.pca_mean_, ica.pca_components_ = scales[:, None], mean / scales, axes.T
    ica.pca_explained_variance_ = np.maximum(np.diag(axes.T @ covariance @ axes), 0)
    ica.mixing_matrix_ = axes[:, :count].T @ mixing
    ica.unmixing_matrix_ = np.linalg.inv(ica.mixing_matrix_)
