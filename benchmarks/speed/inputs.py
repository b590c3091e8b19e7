"""What is timed: synthetic mixtures, files of them, and real EEG."""

import os
from collections.abc import Iterator
from pathlib import Path

import edfio
import numpy as np
import unmix
from scipy.signal import butter, fftconvolve, lfilter, sosfiltfilt

AUDIO_RATE = 16_000
EEG_CHANNELS, EEG_RATE = 64, 500


def size(x: np.ndarray) -> str:
    return f"{x.shape[1]} x {len(x):,}"


def mixture(channels: int, rows: int) -> np.ndarray:
    """Peaked, flat, skewed and nearly Gaussian sources in turn, under a dense matrix."""
    rng = np.random.default_rng([channels, rows])
    laws = [rng.laplace, rng.uniform, rng.exponential, rng.logistic]
    sources = np.column_stack([laws[k % 4](size=rows) for k in range(channels)])
    return ((sources - sources.mean(0)) / sources.std(0)) @ rng.normal(size=(channels, channels))


def sounds(count: int, rows: int) -> np.ndarray:
    """Resonances whose loudness changes five times a second."""
    rng = np.random.default_rng([count, rows])
    syllable = AUDIO_RATE // 5
    loudness = rng.exponential(size=(count, rows // syllable + 1)).repeat(syllable, 1)[:, :rows]
    pitches = rng.uniform(0.1, 2, count)
    return np.column_stack(
        [
            lfilter([1], [1, -1.6 * np.cos(pitch), 0.64], level * rng.normal(size=rows))
            for pitch, level in zip(pitches, loudness, strict=True)
        ]
    )


def mixed_sounds(count: int, rows: int) -> np.ndarray:
    return sounds(count, rows) @ np.random.default_rng(count).normal(size=(count, count))


def room(count: int, seconds: int) -> np.ndarray:
    """Each sound reaches each microphone after a delay, and then in a decaying tail of echoes."""
    rng, rows, taps = np.random.default_rng(count), seconds * AUDIO_RATE, AUDIO_RATE // 4
    responses = 0.05 * rng.normal(size=(taps, count, count))
    responses *= np.exp(-7 * np.arange(taps) / taps)[:, None, None]
    responses[(rng.integers(10, size=(count, count)), *np.indices((count, count)))] = 1
    return fftconvolve(sounds(count, rows)[:, None], responses, axes=0)[:rows].sum(2)


def write_edf(path: str, megabytes: int) -> str:
    """A mixture in microvolts. Beyond 50 MB it repeats itself."""
    repeats = -(-megabytes // 50)
    seconds = megabytes * 10**6 // (2 * EEG_CHANNELS * EEG_RATE * repeats)
    signals = [
        edfio.EdfSignal(values, EEG_RATE, label=f"E{k}", physical_dimension="uV")
        for k, values in enumerate(5 * mixture(EEG_CHANNELS, seconds * EEG_RATE).T)
    ]
    whole, header = edfio.Edf(signals).to_bytes(), 256 * (EEG_CHANNELS + 1)
    with open(path, "wb") as file:
        file.write(whole[:236] + f"{seconds * repeats:<8}".encode() + whole[244:header])
        file.writelines(whole[header:] for _ in range(repeats))
    return path


def eeg_files() -> list[Path]:
    folder = os.environ.get("UNMIX_TEST_DATA")
    if not folder:
        print("skipped real EEG: UNMIX_TEST_DATA is not set")
    return sorted(Path(folder, "recordings").glob("*.edf")) if folder else []


def eeg() -> Iterator[tuple[str, np.ndarray]]:
    """The signals of each file, high-passed at 1 Hz as users do before ICA."""
    for path in eeg_files():
        recording = unmix.read(path, unmix.read(path).signals)
        high_pass = butter(4, 1, "highpass", fs=recording.rate, output="sos")
        x = np.ascontiguousarray(sosfiltfilt(high_pass, recording.samples, axis=0))
        yield f"{path.stem}, {size(x)}", x
