"""The same work done with other tools, at their defaults."""

from itertools import combinations
from pathlib import Path

import edfio
import mne
import numpy as np
import pyroomacoustics
from inputs import AUDIO_RATE
from scipy.signal import ShortTimeFFT
from scipy.stats import differential_entropy
from sklearn.decomposition import PCA, FastICA
from sklearn.feature_selection import mutual_info_regression


def fastica(x: np.ndarray) -> object:
    return FastICA(random_state=0).fit(x)


def picard(x: np.ndarray) -> object:
    from picard import picard

    return picard(x.T, random_state=0)


def amica(x: np.ndarray) -> object:
    from jamica import amica

    return amica(PCA(whiten=True).fit_transform(x).T, random_state=0)


def auxiva(x: np.ndarray) -> object:
    transform = ShortTimeFFT.from_window("hann", AUDIO_RATE, 4096, 3072)
    return transform.istft(pyroomacoustics.bss.auxiva(transform.stft(x.T).T).T, k1=len(x))


def mne_filtered(path: str | Path) -> mne.io.BaseRaw:
    return mne.io.read_raw_edf(path, preload=True).filter(1, None)


def mne_ica(raw: mne.io.BaseRaw) -> object:
    return mne.preprocessing.ICA(random_state=0).fit(raw)


def read_edf(path: str) -> list[np.ndarray]:
    return [signal.data for signal in edfio.read_edf(path).signals]


def map_edf(path: str, matrix: np.ndarray) -> None:
    """Reads the channels, multiplies them by a matrix and writes the result."""
    edf = edfio.read_edf(path)
    products = matrix @ np.array([signal.data for signal in edf.signals])
    for signal, values in zip(edf.signals, products, strict=True):
        signal.update_data(values)
    edf.write("peer.edf")


def information(x: np.ndarray, y: np.ndarray) -> object:
    return mutual_info_regression(x[:, None], y, random_state=0)


def measure(path: str) -> object:
    x = np.load(path)
    return differential_entropy(x), [information(*pair) for pair in combinations(x.T, 2)]
