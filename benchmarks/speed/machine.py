"""Figures that no peer gives: the use of the processor, start-up and memory."""

import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from inputs import EEG_CHANNELS, mixture, size, write_edf
from timing import RELEASE, command, in_new_python, python, race, rust

Figure = tuple[str, str]

IMPORT = """
import time, numpy, scipy, sklearn.base, sklearn.utils, joblib
started = time.perf_counter()
import unmix
unmix.ICA
print(time.perf_counter() - started)
"""

FIT_MEMORY = """
import resource, numpy as np, unmix
rng = np.random.default_rng(0)
x, mixing = np.empty((2_000_000, 32)), rng.normal(size=(32, 32))
for block in np.split(x, 200):
    block[:] = rng.laplace(size=block.shape) @ mixing
model = unmix.{}()
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
model.fit(x)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""

# A process starts with its parent's peak, so a small one stands between.
SMALL_PARENT = "import subprocess, sys; subprocess.run([sys.executable, '-c', {!r}], check=True)"

COMMAND_MEMORY = """
import resource, subprocess
subprocess.run({}, capture_output=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def hardware() -> str:
    details = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    model = re.search(r"model name\s*: (.*)", details)
    vectors = " with AVX-512" if "avx512f" in details else ""
    return f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}{vectors}"


def processor() -> Iterator[Figure]:
    """A pass of descent is two matrix products over the samples, with the scores between them."""
    x, square = mixture(EEG_CHANNELS, 100_000), np.ones((4096, 4096), np.float32)
    clocks = {
        "all": rust("pass", x),
        "one": rust("pass", x, OMP_NUM_THREADS="1"),
        "two": rust("pass", x, OMP_NUM_THREADS="2"),
        "peak": python(lambda: square @ square),
        "fit": rust("fit", x),
        "avx2": rust("fit", x, UNMIX_SIMD="avx2"),
    }
    seconds = race("Pass", size(x), **clocks).peers
    ours, peak = 4 * x.size * x.shape[1] / seconds["all"], 2 * len(square) ** 3 / seconds["peak"]
    yield (
        f"A pass of descent on {size(x)}",
        f"{ours / 1e9:.0f} GFLOP/s, {ours / peak:.0%} of NumPy's on a large float32 product",
    )
    yield (
        "That pass on two threads",
        f"{seconds['one'] / seconds['two']:.2f} times as fast as on one",
    )
    yield (
        "A whole fit of that, capped at AVX2",
        f"{seconds['fit'] / seconds['avx2']:.0%} of the speed",
    )


def start_up() -> Iterator[Figure]:
    seconds = race("Start-up", "", Command=command("--help"), Python=lambda: in_new_python(IMPORT))
    yield "`unmix --help`", f"{seconds.ours['Command'] * 1e3:.1f} ms"
    yield "Importing `unmix.ICA`, beyond its dependencies", f"{seconds.ours['Python'] * 1e3:.0f} ms"


def memory() -> Iterator[Figure]:
    for model in "ICA", "TemporalICA":
        peak = megabytes(SMALL_PARENT.format(FIT_MEMORY.format(model)))
        yield (
            f"`{model}` on 32 x 2,000,000, whose float32 copy is 256 MB",
            f"{peak} beyond the input",
        )
    path = write_edf("a.edf", 1000)
    for line in [
        f"separate {path} -o out --force",
        f"apply out/model.json {path} -o b.edf --force",
        f"clean out/model.json {path} --remove 0,3 -o b.edf --force",
    ]:
        peak = megabytes(COMMAND_MEMORY.format([str(RELEASE / "unmix"), *line.split()]))
        yield (
            f"`{line.split()[0]}` on 1 GB of EDF, whose float32 copy is 2,000 MB",
            f"{peak} at peak",
        )


def megabytes(probe: str) -> str:
    unit = 1 if platform.system() == "Darwin" else 1024
    return f"{in_new_python(probe) * unit / 1e6:,.0f} MB"
