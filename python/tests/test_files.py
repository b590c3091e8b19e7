"""`read`, `save` and `load`. The formats themselves are tested with the command line."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import unmix
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

edfio = pytest.importorskip("edfio")

NAMES = ["Fz", "Cz", "Pz", "Oz"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def edf(x):
    def signal(values, rate, label, unit):
        return edfio.EdfSignal(values, rate, label=label, physical_dimension=unit)

    signals = [signal(x[::10, 0], 10, "Temp", "degC"), signal(x[::-1, 0], 100, "SpO2", "%")]
    signals += [signal(column, 100, name, "uV") for column, name in zip(x.T, NAMES, strict=True)]
    edfio.Edf(signals, annotations=[edfio.EdfAnnotation(2, 3, "BAD_move")]).write("night.edf")
    return edfio.read_edf("night.edf")


def command(*arguments):
    subprocess.run([sys.executable, "-m", "unmix", *arguments], check=True, capture_output=True)


def contents(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def test_read_gives_the_common_rate_and_names_the_rest(edf):
    recording = unmix.read("night.edf")
    assert (recording.channels, recording.signals) == (["SpO2", *NAMES], NAMES)
    assert (recording.rate, recording.others, recording.bad) == (100, ["Temp"], [(200, 500)])
    assert recording.units == ["%"] + ["uV"] * 4
    assert_allclose(recording.samples.T, [signal.data for signal in edf.signals[1:]], atol=1e-12)
    slow = unmix.read("night.edf", channels="Temp")
    assert (slow.rate, slow.samples.shape) == (10, (400, 1))
    with pytest.raises(ValueError, match="different rates"):
        unmix.read("night.edf", channels=["Fz", "Temp"])


def test_read_fills_an_array_of_many_blocks(tmp_path):
    values = np.arange(900_003, dtype=np.int32).reshape(-1, 3)
    np.save("long.npy", values)
    recording = unmix.read(tmp_path / "long.npy")
    assert_array_equal(recording.samples, values)
    assert (recording.channels, recording.rate) == (["0", "1", "2"], None)
    assert recording.samples.flags.owndata and recording.samples.flags.writeable


def test_read_takes_the_rate_from_a_time_column(tmp_path):
    (tmp_path / "rest.csv").write_text("time (s);Fz\n0,0;1,5\n0,5;2,5\n")
    recording = unmix.read("rest.csv")
    assert (recording.samples.tolist(), recording.rate) == ([[1.5], [2.5]], 2)


def test_read_tells_of_gaps(data_folder):
    recording = unmix.read(data_folder / "edf/edfreader_edfPlusD.edf")
    assert recording.breaks and recording.breaks[-1] < len(recording.samples)


@pytest.mark.parametrize("function", [unmix.read, unmix.load])
def test_errors_are_pythons_own(function, tmp_path):
    with pytest.raises(FileNotFoundError, match="missing"):
        function("missing")
    (tmp_path / "cut.edf").write_bytes(b"0       " + b" " * 100)
    with pytest.raises(ValueError, match=r"cut\.edf"):
        function("cut.edf")


@pytest.mark.parametrize("kind", [unmix.ICA, unmix.TemporalICA])
@pytest.mark.parametrize("options", [{}, {"n_components": 3, "rate": 100 / 3, "high_pass": 0.7}])
def test_an_estimator_comes_back_exactly(kind, options, x):
    ica = kind(**options).fit(x * 1e-13)
    ica.save("model.json")
    loaded = pickle.loads(pickle.dumps(unmix.load("model.json")))
    assert type(loaded) is kind and loaded.get_params() == ica.get_params()
    for name in (name for name in vars(ica) if name.endswith("_")):
        assert_array_equal(getattr(loaded, name), getattr(ica, name), strict=True)
    assert_array_equal(loaded.transform(x), ica.transform(x))


def test_the_command_applies_a_saved_model_by_name(x):
    frame = pd.DataFrame(x, columns=NAMES)
    ica = unmix.ICA().fit(frame)
    ica.save("model.json", ica.trust(frame))
    assert contents("model.json")["trust"]["components"][0]["verdict"] == "reliable"
    frame.iloc[:, ::-1].to_csv("reversed.csv", index=False)
    command("apply", "model.json", "reversed.csv", "-o", "sources.npy")
    assert_allclose(np.load("sources.npy"), ica.transform(frame), atol=1e-12)


def test_the_commands_model_is_pythons_and_loses_nothing(edf):
    command("separate", "night.edf", "-o", "out")
    loaded, recording = unmix.load("out/model.json"), unmix.read("night.edf", NAMES)
    assert list(loaded.feature_names_in_) == NAMES
    assert_array_equal(loaded.components_, contents("out/model.json")["components"])
    loaded.save("again.json")
    assert contents("again.json") == contents("out/model.json")

    expected = loaded.components_
    loaded.fit(recording.samples, leave_out=recording.bad).save("again.json")
    assert_allclose(loaded.components_, expected, atol=1e-4)
    assert contents("again.json")["channels"] is contents("again.json")["trust"] is None


def test_a_failed_save_leaves_the_old_file(x, tmp_path):
    with pytest.raises(NotFittedError):
        unmix.ICA().save("model.json")
    unmix.ICA(2).fit(x).save("model.json")
    ica = unmix.ICA().fit(x)
    ica.save("model.json")
    ica.components_ = ica.components_ * 2
    with pytest.raises(ValueError, match="inverse"):
        ica.save("model.json")
    assert_array_equal(unmix.load("model.json").components_ * 2, ica.components_)
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]
