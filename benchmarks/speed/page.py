"""The measured part of docs/performance.md, and its plot."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt
from machine import Figure, hardware
from timing import INTERFACES, Race

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"
PLOT = PAGE.with_suffix(".svg")
MARKS = "<!-- Written by scripts/benchmark -->", "<!-- End of what scripts/benchmark writes -->"
PEERS = (
    *("numpy", "scipy", "scikit-learn", "python-picard", "jamica", "mne"),
    *("pyroomacoustics", "edfio", "soundfile", "pandas"),
)


def write(races: Sequence[Race], figures: Sequence[Figure]) -> None:
    plot([race for race in races if race.peers])
    versions = ", ".join(f"{name} {version(name)}" for name in PEERS)
    parts = [
        f"Measured on {hardware()}, with {versions}.",
        f"![Unmix's speed over the fastest peer's, for each kind of work]({PLOT.name})",
        tables(races, figures),
    ]
    before, _, after = re.split("|".join(MARKS), PAGE.read_text())
    PAGE.write_text(before + "\n\n".join([MARKS[0], *parts, MARKS[1]]) + after)


def tables(races: Sequence[Race], figures: Sequence[Figure]) -> str:
    return "\n\n".join(
        [
            table(("Figure", "Measured"), [*on_real_eeg(races), *growth(races), *figures]),
            table(("Work", "Input", *INTERFACES, "Fastest peer", "Lead"), map(row, races)),
        ]
    )


def on_real_eeg(races: Sequence[Race]) -> Iterator[Figure]:
    fits = [race for race in races if "AMICA" in race.peers]
    for peer in fits[0].peers if fits else ():
        leads = [race.lead(peer) for race in fits]
        spread = f"from {ratio(min(leads))} to {ratio(max(leads))}"
        yield (
            f"Fitting real EEG, lead over {peer}",
            f"{ratio(geometric_mean(leads))} times in the geometric mean, {spread}",
        )


def growth(races: Sequence[Race]) -> Iterator[Figure]:
    estimators = [race for race in races if re.match("Entropy|Mutual|SFD", race.work)]
    pairs = [(few, many) for few, many in pairwise(estimators) if few.work == many.work]
    if pairs:
        factor, work = max((many.seconds / few.seconds, few.work) for few, many in pairs)
        yield (
            "An estimator on ten times the samples",
            f"At most {factor:.1f} times as long ({work})",
        )


def row(race: Race) -> list[str]:
    ours = [duration(race.ours[name]) if name in race.ours else "" for name in INTERFACES]
    peer = race.fastest_peer
    theirs = [f"{peer}: {duration(race.peers[peer])}", ratio(race.lead())] if peer else ["None", ""]
    return [race.work, race.input, *ours, *theirs]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{ratio(seconds * 1e3)} ms"


def ratio(value: float) -> str:
    return f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f}"


def plot(races: Sequence[Race]) -> None:
    """One line for each kind of work, and a dot on it for each input."""
    labels = [f"{race.work.strip('`')} ({race.fastest_peer})" for race in races]
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": "unmix"}):
        figure, axes = plt.subplots(figsize=(8, 1 + 0.27 * len(set(labels))), layout="constrained")
        axes.axvline(1, color="black", linewidth=1)
        axes.plot([race.lead() for race in races], labels, "o", color="#1f6fb2")
        axes.set(xscale="log", xlabel="The fastest peer's time over Unmix's, a dot for each input")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(color="#dddddd")
        axes.invert_yaxis()
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None})
