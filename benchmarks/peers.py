"""Times the Python package beside its peers, and measures its peak memory.

    python benchmarks/peers.py [SECTION ...]

Install a release build first, with python-picard and mne. Real EEG is read from the EDF files under
UNMIX_TEST_DATA/recordings. The output is the Markdown of docs/performance.md.
"""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import unmix
from picard import picard
from scipy.signal import butter, sosfiltfilt
from sklearn.decomposition import FastICA

Row = tuple[str, ...]

# In a process of its own, where nothing else has raised the peak.
MEMORY_PROBE = """
import resource, sys, numpy as np, unmix
rng = np.random.default_rng(0)
x, mixing = np.empty((2_000_000, 32)), rng.normal(size=(32, 32))
for block in np.split(x, 200):
    block[:] = rng.laplace(size=block.shape) @ mixing
model = getattr(unmix, sys.argv[1])()
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
model.fit(x)
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / 1e6)
"""


def seconds(*functions: Callable[[], object]) -> list[float]:
    """The median time of each function, over as many rounds as fit in five seconds."""
    rounds: list[list[float]] = []
    while len(rounds) < 7 and np.sum(rounds) < 5:
        rounds.append([])
        for function in functions:
            time.sleep(0.2)  # BLAS threads spin for a moment after a call
            start = time.perf_counter()
            function()
            rounds[-1].append(time.perf_counter() - start)
    return list(np.median(rounds, 0))


def compared(name: str, ours: Callable[[], object], *peers: Callable[[], object]) -> Row:
    own, *others = seconds(ours, *peers)
    return name, f"{own * 1e3:,.1f} ms", *(f"{other / own:.1f} times" for other in others)


def mixture(channels: int, rows: int) -> np.ndarray:
    rng = np.random.default_rng(channels)
    laws = [rng.laplace, rng.uniform, rng.exponential, rng.logistic]
    sources = np.column_stack([laws[k % 4](size=rows) for k in range(channels)])
    return sources @ rng.normal(size=(channels, channels))


def fitting(name: str, x: np.ndarray) -> Row:
    return compared(
        f"{name}{x.shape[1]} x {len(x):,}",
        lambda: unmix.ICA().fit(x),
        lambda: FastICA(random_state=0).fit(x),
        lambda: picard(x.T, random_state=0),
    )


def fits() -> Iterator[Row]:
    yield "Fit", "Unmix", "FastICA takes", "Picard takes"
    for channels, rows in [(3, 2000), (10, 30_000), (40, 200_000)]:
        yield fitting("Synthetic, ", mixture(channels, rows))
    if folder := os.environ.get("UNMIX_TEST_DATA"):
        for path in sorted(Path(folder, "recordings").glob("*.edf"))[-2:]:
            recording = unmix.read(path)
            high_pass = butter(4, 1, "highpass", fs=recording.rate, output="sos")
            yield fitting(f"{path.stem}, ", sosfiltfilt(high_pass, recording.samples, axis=0))


def applying() -> Iterator[Row]:
    yield "On 64 x 300,000", "Unmix", "NumPy takes"
    x = mixture(64, 300_000)
    ica = unmix.ICA().fit(x[:30_000])
    unmixing, mixing = ica.components_, ica.mixing_
    yield compared("`transform`", lambda: ica.transform(x), lambda: (x - ica.mean_) @ unmixing.T)
    yield compared(
        "`clean`",
        lambda: ica.clean(x, [0, 1]),
        lambda: x - (x - x.mean(0)) @ unmixing[:2].T @ mixing[:, :2].T,
    )


def extracting() -> Iterator[Row]:
    yield "One source", "`extract`", "A full fit takes"
    for x in (mixture(32, 20_000), mixture(64, 300_000)):
        size = f"{x.shape[1]} x {len(x):,}"
        yield compared(size, lambda x=x: unmix.extract(x), lambda x=x: unmix.ICA().fit(x))


def memory() -> Iterator[Row]:
    yield "Fit of 32 x 2,000,000, whose float32 copy is 256 MB", "Peak beyond the input"
    for model in ("ICA", "TemporalICA"):
        megabytes = float(subprocess.check_output([sys.executable, "-c", MEMORY_PROBE, model]))
        yield f"`{model}`", f"{megabytes:.0f} MB"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sections = {section.__name__: section for section in (fits, applying, extracting, memory)}
    for name in sys.argv[1:] or sections:
        for index, row in enumerate(sections[name]()):
            print(f"| {' | '.join(row)} |", flush=True)
            if index == 0:
                print("|---" * len(row) + "|")
        print()
