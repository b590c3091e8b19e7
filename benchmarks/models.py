"""Accuracy, time and memory of the post-nonlinear and the convolutive method.

    python benchmarks/models.py sensors|rooms|long

`rooms` needs soundfile, pyroomacoustics and fast_bss_eval, and mono sounds at 16 kHz in the `audio`
folder of UNMIX_TEST_DATA.
"""

import os
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import unmix
from numpy.typing import NDArray

Signals = NDArray[np.float64]
RNG = np.random.default_rng(0)
RATE = 16_000
SECONDS = 12


def timed(separate: Callable[[Signals], Signals], x: Signals) -> tuple[Signals, float]:
    started = time.perf_counter()
    return separate(x), time.perf_counter() - started


def sensors() -> None:
    """Peaked, flat and two-moded sources, through saturating, expanding and lopsided sensors."""
    rows = 5000
    laws = [
        lambda: RNG.laplace(size=rows),
        lambda: RNG.uniform(size=rows),
        lambda: RNG.normal(RNG.choice([-1, 1], rows), 0.4),
    ]
    curves = [np.arctan, np.sinh, lambda mixed: np.logaddexp(0, 1.5 * mixed)]
    print("sources, distorted | ICA: dB, s | post-nonlinear: dB, s (medians of 10)")
    for count, distorted in [(2, True), (3, True), (5, True), (5, False)]:
        results = []
        for _ in range(10):
            sources = np.array([laws[k]() for k in RNG.integers(3, size=count)])
            sources = (sources.T - sources.mean(1)) / sources.std(1)
            x = sources @ np.linalg.qr(RNG.normal(size=(count, count)))[0]
            if distorted:
                x = np.array([curves[RNG.integers(3)](channel) for channel in x.T]).T
            result = []
            for model in unmix.ICA(), unmix.PostNonlinearICA():
                found, seconds = timed(model.fit_transform, x)
                shared = (np.corrcoef(sources.T, found.T)[:count, count:] ** 2).max(1)
                result += [10 * np.log10(shared / (1 - shared)).mean(), seconds]
            results.append(result)
        print(count, distorted, "| {:.1f} {:.3f} | {:.1f} {:.3f}".format(*np.median(results, 0)))


def peer(name: str, frame: int, x: Signals) -> Signals:
    """A method of pyroomacoustics, for 50 iterations."""
    import pyroomacoustics
    from scipy.signal import ShortTimeFFT

    transform = ShortTimeFFT.from_window("hann", RATE, frame, 3 * frame // 4)
    np.random.seed(0)
    spectra = getattr(pyroomacoustics.bss, name)(transform.stft(x.T).T, n_iter=50)
    return np.asarray(transform.istft(spectra.T, k1=len(x)).T)


def rooms() -> None:
    """Sounds around a ring of as many microphones, 10 cm across, in a room of 5 x 4 x 2.8 m."""
    import pyroomacoustics
    import soundfile
    from fast_bss_eval import sdr

    if "UNMIX_TEST_DATA" not in os.environ:
        sys.exit("skipped: UNMIX_TEST_DATA is not set")
    paths = sorted(Path(os.environ["UNMIX_TEST_DATA"], "audio").glob("*.wav"))
    sounds = [soundfile.read(path, SECONDS * RATE)[0] for path in paths]
    sounds = [(it - it.mean()) / it.std() for it in sounds if len(it) == SECONDS * RATE]
    methods = {"unmix": unmix.ConvolutiveICA(RATE).fit_transform}
    for name in "ilrma", "auxiva":
        methods |= {f"{name}, {frame}": partial(peer, name, frame) for frame in (4096, 8192)}
    walls, centre, results = [5, 4, 2.8], np.array([2.4, 1.9, 1.2]), []
    for count, reverberation in [(2, 0.25), (2, 0.45), (3, 0.35)] * 2:
        absorption, order = pyroomacoustics.inverse_sabine(reverberation, walls)
        material = pyroomacoustics.Material(absorption)
        room = pyroomacoustics.ShoeBox(walls, RATE, materials=material, max_order=order)
        for k, sound in enumerate(RNG.permutation(sounds)[:count]):
            angle = 2 * np.pi * (k + RNG.uniform(0, 0.6)) / count
            room.add_source(centre + 1.2 * np.array([np.cos(angle), np.sin(angle), 0.2]), sound)
        ring = pyroomacoustics.circular_2D_array(centre[:2], count, 0, 0.05)
        room.add_microphone_array(np.vstack([ring, np.full(count, centre[2])]))
        parts = room.simulate(return_premix=True)[..., : SECONDS * RATE]
        x, truth = parts.sum(0).T, parts[:, 0]
        before = sdr(truth, x.T[[0] * count]).mean()
        runs = [timed(method, x) for method in methods.values()]
        results.append([(sdr(truth, found.T).mean() - before, seconds) for found, seconds in runs])
    print("method, frame | gain in signal-to-distortion ratio, dB: mean, worst | mean seconds")
    for name, (gains, seconds) in zip(methods, np.transpose(results, (1, 2, 0)), strict=True):
        print(f"{name} | {gains.mean():.1f} {gains.min():.1f} | {seconds.mean():.2f}")


def long() -> None:
    """Ten minutes of float32 stereo at 48 kHz. The peak includes the input and the output."""
    x = RNG.standard_normal((1200, 24_000, 2), np.float32)
    x *= RNG.exponential(size=(1200, 1, 2)).astype(np.float32)
    x = x.reshape(-1, 2)
    x[5:] += 0.8 * x[:-5, ::-1]
    _, seconds = timed(unmix.ConvolutiveICA(48_000).fit_transform, x)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{seconds:.1f} s, peak {peak / (1e9 if sys.platform == 'darwin' else 1e6):.2f} GB")


if __name__ == "__main__":
    {"sensors": sensors, "rooms": rooms, "long": long}[sys.argv[1]]()
