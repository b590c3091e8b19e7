"""The package's own `unmix` command, and what starting it costs."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import unmix

COMMAND = [sys.executable, "-m", "unmix"]


def run(*arguments):
    return subprocess.run(arguments, check=False, capture_output=True, text=True)


def test_exit_status_and_streams_are_the_binarys(tmp_path):
    version = run(*COMMAND, "--version")
    assert (version.returncode, version.stdout) == (0, f"unmix {unmix.__version__}\n")
    usage = run(*COMMAND, "separate")
    assert (usage.returncode, usage.stdout) == (2, "") and "Usage: unmix separate" in usage.stderr
    failure = run(*COMMAND, "measure", tmp_path / "missing.csv")
    assert failure.returncode == 1 and "missing.csv" in failure.stderr


def test_the_command_imports_no_scientific_package():
    imports = run(sys.executable, "-X", "importtime", "-m", "unmix", "--version").stderr
    packages = {line.split("|")[-1].strip().split(".")[0] for line in imports.splitlines()}
    assert "unmix" in packages
    assert not packages & {"sklearn", "scipy", "numpy", "mne"}


def test_every_export_resolves():
    assert "ICA" in unmix.__all__
    assert all(getattr(unmix, name) is not None for name in unmix.__all__)


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
def test_a_file_name_need_not_be_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.npy")
    np.save(path, np.random.default_rng(0).laplace(size=(500, 2)))
    assert run(*COMMAND, "measure", path).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_the_command(tmp_path):
    np.save(tmp_path / "long.npy", np.random.default_rng(0).standard_normal((20_000, 200), "f"))
    # The first input's error tells that the command has started.
    arguments = [
        "separate",
        tmp_path / "missing.npy",
        tmp_path / "long.npy",
        "-o",
        tmp_path / "out",
    ]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        assert "missing.npy" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == -signal.SIGINT
    assert not (tmp_path / "out").exists()
