"""The examples in the manual's pages for Python users, run as they stand."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import unmix

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(autouse=True)
def beside_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    python("-m", "unmix", "demo", "-o", "demo")


def python(*arguments):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def examples(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks
    return "".join(blocks)


@pytest.mark.parametrize("page", ["python.md", "cleaning-eeg.md", "switching.md"])
def test_python_examples(page):
    exec(examples(page, "python"), {})  # noqa: S102


def test_cleaning_from_the_command_line():
    for line in examples("cleaning-eeg.md", "sh").splitlines():
        python("-m", *shlex.split(line))
    before, after = (
        unmix.read(path, "Fp1").samples for path in ("demo/recording.edf", "clean.edf")
    )
    assert after.var() < before.var()


def test_a_folder_on_a_dask_cluster():
    pytest.importorskip("distributed")
    Path("recordings").mkdir()
    for name in "a.edf", "c.edf":
        shutil.copy("demo/recording.edf", f"recordings/{name}")
    Path("recordings/b.edf").touch()
    Path("cohort.py").write_text(examples("cohorts.md", "python"))

    a, b, c = python("cohort.py").splitlines()
    assert a.endswith("of 8 components are reliable") and "empty" in b and c[1:] == a[1:]
    ours, commands = unmix.load("recordings/c.json"), unmix.load("demo/model.json")
    assert ours.components_ == pytest.approx(commands.components_, abs=1e-4)
