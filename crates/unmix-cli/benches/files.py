"""Times reading beside other readers, and the commands on long EDF files.

python files.py read TARGET       # TARGET holds `unmix` and `examples/read`
python files.py size TARGET MEGABYTES
"""

import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import soundfile

CHANNELS, RATE = 64, 500


def mixture(rows: int, channels: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.laplace(size=(rows, channels)) @ rng.normal(size=(channels, channels)) / 100


def write_edf(path: str, megabytes: int) -> None:
    """Ten megabytes of mixed sources, repeated."""
    channels = 1000 * mixture(156 * RATE, CHANNELS).T
    signals = [
        edfio.EdfSignal(values, RATE, label=f"E{i}", physical_dimension="uV")
        for i, values in enumerate(channels)
    ]
    whole, start, repeats = edfio.Edf(signals).to_bytes(), 256 * (CHANNELS + 1), megabytes // 10
    with open(path, "wb") as file:
        file.write(whole[:236] + f"{156 * repeats:<8}".encode() + whole[244:start])
        file.writelines(whole[start:] for _ in range(repeats))


def read(target: Path) -> None:
    write_edf("a.edf", 50)
    soundfile.write("a.wav", mixture(5_000_000, 2), 48_000, "PCM_16")
    soundfile.write("a.flac", mixture(2_000_000, 2), 48_000, "PCM_16")
    np.savetxt("a.csv", mixture(100_000, 16), "%.6f", ",")
    peers: list[tuple[str, str, Callable[[str], object]]] = [
        ("a.edf", "edfio", lambda path: [it.data for it in edfio.read_edf(path).signals]),
        ("a.wav", "soundfile", soundfile.read),
        ("a.flac", "soundfile", soundfile.read),
        ("a.csv", "pandas", pd.read_csv),
    ]
    # NumPy asks for huge pages, so Rust's arrays get them too.
    huge_pages = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    for path, peer, reader in peers:
        ours = float(subprocess.check_output([target / "examples/read", path], env=huge_pages))
        theirs = min(timeit.repeat(partial(reader, path), number=1, repeat=5))
        print(f"{path}: Unmix {ours:.3f} s, {peer} {theirs:.3f} s")


def size(target: Path, megabytes: int) -> None:
    write_edf("a.edf", megabytes)
    for command in [
        "separate a.edf -o out",
        "apply out/model.json a.edf -o b.edf --force",
        "clean out/model.json a.edf --remove 0,3 -o b.edf --force",
    ]:
        measured = ["time", "-f", f"{command.split()[0]}: %e s, %M kB", target / "unmix"]
        subprocess.run([*measured, *command.split()], stdout=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    job, target = sys.argv[1], Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if job == "read":
            read(target)
        else:
            size(target, int(sys.argv[3]))
