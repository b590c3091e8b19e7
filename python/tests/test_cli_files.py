"""The command line's files, checked against edfio, MNE, libsndfile and NumPy."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

edfio = pytest.importorskip("edfio")
mne = pytest.importorskip("mne")
soundfile = pytest.importorskip("soundfile")

DATA = os.environ.get("UNMIX_TEST_DATA")


def real(*patterns):
    if DATA is None:
        return [pytest.param(None, marks=pytest.mark.skip(reason="UNMIX_TEST_DATA is unset"))]
    paths = sorted(path for pattern in patterns for path in Path(DATA).glob(pattern))
    return [pytest.param(path, id=path.name) for path in paths]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unmix(*arguments, status=0):
    command = [os.environ.get("UNMIX_BIN", "unmix"), *map(str, arguments)]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def save_identity(names):
    """A model whose sources are the channels themselves, so that `apply` only reads."""
    identity = np.eye(len(names)).tolist()
    model = {
        "format": "unmix-model",
        "version": 1,
        "method": "ica",
        "channels": [{"name": name, "position": i} for i, name in enumerate(names)],
        "high_pass": None,
        "mean": [0] * len(names),
        "components": identity,
        "mixing": identity,
    }
    Path("identity.json").write_text(json.dumps(model))


def read(path, names):
    save_identity([str(name) for name in names])
    unmix("apply", "identity.json", path, "-o", "read.npy", "--force")
    return np.load("read.npy")


def assert_cleaning_nothing_copies(path):
    unmix("clean", "identity.json", path, "--remove", "", "-o", f"same{path.suffix}")
    assert Path(f"same{path.suffix}").read_bytes() == path.read_bytes()


def read_edfio(path):
    return (edfio.read_bdf if Path(path).suffix == ".bdf" else edfio.read_edf)(path)


def read_mne(path, **options):
    return mne.io.read_raw(path, preload=True, verbose="error", **options)


@pytest.mark.parametrize("path", real("edf/*", "recordings/*R03.edf", "recordings/eegmat*"))
def test_edf_agrees_with_edfio_and_mne(path):
    edf = read_edfio(path)
    if not edf.signals:
        assert "no signals" in unmix("separate", path, status=1).stderr
        return
    named = list(zip(read_mne(path).ch_names, edf.signals, strict=True))
    for rate in {signal.sampling_frequency for signal in edf.signals}:
        group = {name: signal for name, signal in named if signal.sampling_frequency == rate}
        ours = read(path, group)
        np.testing.assert_array_equal(ours.T, [signal.data for signal in group.values()])

        others = [name for name, _ in named if name not in group]
        theirs = read_mne(path, exclude=others, stim_channel=None).get_data()
        units = [signal.physical_dimension for signal in group.values()]
        volts = [{"uV": 1e-6, "mV": 1e-3}.get(unit, 1) for unit in units]
        np.testing.assert_allclose(theirs.T / volts, ours, atol=1e-9 * np.abs(ours).max())

    assert_cleaning_nothing_copies(path)
    unmix("apply", "identity.json", path, "-o", f"sources{path.suffix}")
    written = read_edfio(f"sources{path.suffix}")
    assert written.annotations == edf.annotations
    assert (written.starttime, written.is_continuous) == (edf.starttime, edf.is_continuous)
    raw = read_mne(f"sources{path.suffix}")
    assert raw.info["meas_date"] == read_mne(path).info["meas_date"]
    assert list(raw.annotations.description) == list(read_mne(path).annotations.description)
    np.testing.assert_allclose(raw.get_data().T, ours, atol=2e-5 * np.abs(ours).max())


@pytest.mark.parametrize("path", real("wav/*", "audio/*"))
def test_wav_agrees_with_libsndfile(path):
    try:
        theirs, _ = soundfile.read(path, always_2d=True)
    except soundfile.LibsndfileError:
        assert "up to 32 bits" in unmix("separate", path, status=1).stderr
        return
    if "pcmwaveformat-24bit-4byte" in path.name:
        # libsndfile steps through these padded samples three bytes at a time.
        padded = np.frombuffer(path.read_bytes()[44:], "<i4")
        theirs = (padded << 8).reshape(-1, 2) / 2**31
    np.testing.assert_array_equal(read(path, range(theirs.shape[1])), theirs)
    assert_cleaning_nothing_copies(path)


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        ("a.flac", "PCM_S8"),
        ("a.flac", "PCM_16"),
        ("a.flac", "PCM_24"),
        ("a.wav", "ALAW"),
        ("a.wav", "ULAW"),
    ],
)
def test_audio_is_read_and_its_sources_do_not_clip(name, subtype):
    sounds = np.random.default_rng(0).laplace(size=(20_000, 2)) @ [[0.1, 0.05], [0.03, 0.1]]
    soundfile.write(name, sounds.clip(-1, 1), 8000, subtype)
    np.testing.assert_array_equal(read(name, range(2)), soundfile.read(name)[0])
    unmix("separate", name, "-o", "out")
    sources, rate = soundfile.read("out/sources.wav")
    assert (sources.shape, rate) == (sounds.shape, 8000)
    assert 0.9 < np.abs(sources).max() < 1


@pytest.mark.parametrize("dtype", ["?", ">i2", "<u8", ">f2", "<f4"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_arrays_agree_with_numpy(dtype, order):
    array = np.random.default_rng(0).uniform(0, 99, (9000, 3)).astype(dtype, order=order)
    np.save("a.npy", array)
    np.testing.assert_array_equal(read("a.npy", range(3)), array)


@pytest.mark.parametrize("path", real("recordings/foetal_ecg.dat"))
def test_a_time_column_is_no_signal(path):
    summary = json.loads(unmix("separate", path, "-o", "out", "--json").stdout)
    assert (len(summary["channels"]), summary["rate"]) == (8, 250)
    table, sources = np.loadtxt(path), np.loadtxt("out/sources.dat")
    np.testing.assert_array_equal(read(path, range(8)), table[:, 1:])
    np.testing.assert_array_equal(sources[:, 0], table[:, 0])
    np.testing.assert_allclose(sources[:, 1:].std(axis=0), 1, atol=1e-3)


@pytest.mark.parametrize("path", real("recordings/*R04.edf"))
def test_a_planted_artefact_is_cleaned_away(path):
    edf = read_edfio(path)
    eeg = np.array([signal.data for signal in edf.signals])
    rng = np.random.default_rng(0)
    pulses = np.convolve(rng.random(eeg.shape[1]) < 0.004, np.hanning(16), "same")
    pulses -= pulses.mean()
    artefact = np.outer(rng.normal(0, 100, len(eeg)), pulses)
    for signal, values in zip(edf.signals, eeg + artefact, strict=True):
        signal.update_data(values)
    edf.write("planted.edf")

    unmix("separate", "planted.edf", "-o", "out")
    sources = read_mne("out/sources.edf").get_data()
    found = np.abs(np.corrcoef(pulses, sources)[0, 1:]).argmax()
    unmix("clean", "out/model.json", "planted.edf", "--remove", found, "-o", "clean.edf")
    cleaned = read_edfio("clean.edf")
    left = np.array([signal.data for signal in cleaned.signals]) - eeg
    assert np.sum(left**2) < 0.03 * np.sum(artefact**2)
    assert np.abs(left.mean(axis=1)).max() < 0.01
    assert cleaned.annotations == edf.annotations
