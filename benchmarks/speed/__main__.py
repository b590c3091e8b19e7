"""Times every feature through each interface, beside the fastest peer.

With no sections named, it runs them all and rewrites docs/performance.md. Otherwise it prints.
"""

import argparse
import contextlib
import tempfile
import warnings

import estimating
import files
import machine
import mne
import page
import separating

RACES = [
    *(separating.real_eeg, separating.linear, separating.rooms_and_sensors, separating.applying),
    *(files.from_python, files.separate, files.other_commands, files.reading),
    estimating.estimators,
]
FIGURES = [machine.processor, machine.start_up, machine.memory]

names = [section.__name__ for section in (*RACES, *FIGURES)]
parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(names))
chosen = parser.parse_args().sections
if unknown := set(chosen) - set(names):
    parser.error(f"there is no section called {unknown.pop()}")

warnings.simplefilter("ignore")
mne.set_log_level("error")
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    races = [race for run in RACES if run.__name__ in (chosen or names) for race in run()]
    figures = [figure for run in FIGURES if run.__name__ in (chosen or names) for figure in run()]
if chosen:
    print(page.tables(races, figures))
else:
    page.write(races, figures)
