"""Fitting each model to an array, and applying one."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import peers
import unmix
from inputs import AUDIO_RATE, eeg, mixed_sounds, mixture, room, size
from timing import Race, python, race, rust

Work = Callable[[np.ndarray], object]


def on_array(
    work: str, job: str, x: np.ndarray, ours: Work, name: str = "", **others: Work
) -> Race:
    clocks = {peer: python(partial(other, x)) for peer, other in others.items()}
    return race(work, name or size(x), Rust=rust(job, x), Python=python(partial(ours, x)), **clocks)


def real_eeg() -> Iterator[Race]:
    others = {"FastICA": peers.fastica, "Picard": peers.picard, "AMICA": peers.amica}
    for name, x in eeg():
        yield on_array("Fit", "fit", x, unmix.ICA().fit, name, **others)


def linear() -> Iterator[Race]:
    for channels, rows in [(3, 2000), (10, 30_000), (40, 200_000), (128, 150_000)]:
        yield on_array(
            "Fit", "fit", mixture(channels, rows), unmix.ICA().fit, FastICA=peers.fastica
        )
    for x in mixture(4, 3000), mixture(48, 100_000):
        yield on_array("One source", "extract", x, unmix.extract, FastICA=peers.fastica)
        yield on_array("Fit and verdicts", "trust", x, fit_and_judge, FastICA=peers.fastica)
    for x in mixed_sounds(3, 16_000), mixed_sounds(8, 960_000):
        yield on_array(
            "Temporal fit", "temporal", x, unmix.TemporalICA().fit, FastICA=peers.fastica
        )


def fit_and_judge(x: np.ndarray) -> unmix.Trust:
    return unmix.ICA().fit(x).trust(x)


def rooms_and_sensors() -> Iterator[Race]:
    separate = unmix.ConvolutiveICA(AUDIO_RATE).fit_transform
    for x in room(2, 10), room(4, 120):
        yield on_array("Convolutive separation", "convolutive", x, separate, AuxIVA=peers.auxiva)
    for x in mixture(5, 5000), mixture(12, 50_000):
        bent = np.arctan(x / x.std(0))
        yield on_array("Post-nonlinear fit", "post-nonlinear", bent, unmix.PostNonlinearICA().fit)


def applying() -> Iterator[Race]:
    for x in mixture(8, 10_000), mixture(64, 300_000):
        yield from transform_and_clean(x, unmix.ICA().fit(x[:30_000]))


def transform_and_clean(x: np.ndarray, ica: unmix.ICA) -> Iterator[Race]:
    unmixing, mixing = ica.components_, ica.mixing_
    yield on_array(
        "Transform", "transform", x, ica.transform, NumPy=lambda x: (x - ica.mean_) @ unmixing.T
    )
    yield on_array(
        "Clean",
        "clean",
        x,
        lambda x: ica.clean(x, [0, 1]),
        NumPy=lambda x: x - (x - x.mean(0)) @ unmixing[:2].T @ mixing[:, :2].T,
    )
