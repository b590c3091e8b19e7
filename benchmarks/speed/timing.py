"""Clocks for each interface, and the race in which they take turns."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

RELEASE = Path(__file__).resolve().parents[2] / "target" / "release"
INTERFACES = ("Rust", "Python", "Command")
ROUNDS = 5
PATIENCE_SECONDS = 4

Clock = Callable[[], float]
"""Does a piece of work once, and returns the seconds that it took."""


@dataclass(frozen=True)
class Race:
    work: str
    input: str
    ours: dict[str, float]
    """Seconds through each of the `INTERFACES` that offers this work."""
    peers: dict[str, float]

    @property
    def seconds(self) -> float:
        """Through the slowest interface, so that a lead holds for all of them."""
        return max(self.ours.values())

    @property
    def fastest_peer(self) -> str | None:
        return min(self.peers, key=self.peers.__getitem__, default=None)

    def lead(self, peer: str | None = None) -> float:
        return (self.peers[peer] if peer else min(self.peers.values())) / self.seconds


def race(work: str, input: str, **clocks: Clock) -> Race:
    """Medians over rounds in which each clock runs once. One that has run long sits out."""
    times: dict[str, list[float]] = {name: [] for name in clocks}
    for _ in range(ROUNDS):
        for name, clock in clocks.items():
            if sum(times[name]) < PATIENCE_SECONDS:
                times[name].append(clock())
    medians = {name: float(np.median(seconds)) for name, seconds in times.items()}
    print(work, input, *(f"{name} {seconds:.4f}" for name, seconds in medians.items()), sep=" | ")
    ours = {name: medians.pop(name) for name in INTERFACES if name in medians}
    return Race(work, input, ours, medians)


def python(work: Callable[[], object]) -> Clock:
    def clock() -> float:
        time.sleep(0.2)  # BLAS threads spin for a moment after a call.
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return clock


def rust(job: str, input: np.ndarray | str, **environment: str) -> Clock:
    """One of the jobs of `benchmarks/timer`, on an array or a file."""

    def clock() -> float:
        if not isinstance(input, str):
            np.save("input.npy", input)
        path = input if isinstance(input, str) else "input.npy"
        arguments = [RELEASE / "unmix-timer", job, path]
        return float(subprocess.check_output(arguments, env=os.environ | environment))

    return clock


def command(*arguments: str) -> Clock:
    """The whole process of the Rust binary."""
    line = [str(RELEASE / "unmix"), *arguments]
    return python(lambda: subprocess.run(line, capture_output=True, check=True))


def in_new_python(code: str) -> float:
    """The number that `code` prints, in a process that nothing else has touched."""
    return float(subprocess.check_output([sys.executable, "-c", code]))
