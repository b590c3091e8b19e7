"""Reading files, and the commands from file to file."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
import soundfile
import unmix
from inputs import EEG_CHANNELS, eeg_files, mixture, size, write_edf
from timing import Race, command, python, race, rust


def reading() -> Iterator[Race]:
    for megabytes in 1, 50:
        path = write_edf("a.edf", megabytes)
        yield read("EDF", f"{megabytes} MB", path, "edfio", peers.read_edf)
    for format in "WAV", "FLAC":
        for x in mixture(2, 100_000), mixture(2, 5_000_000):
            soundfile.write(path := f"a.{format}", x / np.abs(x).max(), 48_000, "PCM_16")
            yield read(format, size(x), path, "soundfile", soundfile.read)
    for x in mixture(8, 2500), mixture(16, 300_000):
        pd.DataFrame(x).add_prefix("E").to_csv("a.csv", index=False, float_format="%.6f")
        yield read("CSV", size(x), "a.csv", "pandas", pd.read_csv)


def read(format: str, input: str, path: str, peer: str, reader: Callable[[str], object]) -> Race:
    ours, theirs = python(partial(unmix.read, path)), python(partial(reader, path))
    return race(f"Read {format}", input, Rust=rust("read", path), Python=ours, **{peer: theirs})


def separate() -> Iterator[Race]:
    """The command also judges the components, and writes the sources and a report."""
    named = [(path.stem, str(path)) for path in eeg_files()]
    for name, path in [*named, ("EDF, 50 MB", write_edf("a.edf", 50))]:
        yield race(
            "`separate`",
            name,
            Command=command("separate", path, "-o", "out", "--force"),
            MNE=python(lambda path=path: peers.mne_ica(peers.mne_filtered(path))),
        )


def from_python() -> Iterator[Race]:
    for path in eeg_files()[:1]:
        raw = peers.mne_filtered(path)
        ours, theirs = python(partial(unmix.mne.fit, raw)), python(partial(peers.mne_ica, raw))
        yield race("Fit and verdicts on a Raw", path.stem, Python=ours, MNE=theirs)
    for x in mixture(4, 3000), mixture(48, 100_000):
        report = partial(unmix.ICA().fit(x).report, x, "report.html")
        yield race("Verdicts and report", size(x), Python=python(report))


def other_commands() -> Iterator[Race]:
    command("separate", write_edf("a.edf", 2), "-o", "out", "--force")()
    model, matrix = str(Path("out", "model.json")), np.eye(EEG_CHANNELS)
    for megabytes in 2, 100:
        files = [model, write_edf("a.edf", megabytes), "-o", "b.edf", "--force"]
        theirs = {"edfio and NumPy": python(partial(peers.map_edf, "a.edf", matrix))}
        for name, *options in [("apply",), ("clean", "--remove", "0,3")]:
            ours = command(name, *files, *options)
            yield race(f"`{name}`", f"EDF, {megabytes} MB", Command=ours, **theirs)
    for x in mixture(4, 3000), mixture(24, 20_000):
        np.save("a.npy", x)
        theirs = {"SciPy and scikit-learn": python(partial(peers.measure, "a.npy"))}
        yield race("`measure`", size(x), Command=command("measure", "a.npy"), **theirs)
    yield race("`export`", "", Command=command("export", model, "-o", "exported", "--force"))
    for name in "demo", "reproduce":
        yield race(f"`{name}`", "", Command=command(name, "-o", name, "--force"))
