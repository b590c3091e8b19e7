"""`unmix.mne.fit`, and what MNE does with its result."""

import subprocess
import sys

import numpy as np
import pytest
import unmix
from numpy.testing import assert_allclose, assert_array_equal

mne = pytest.importorskip("mne")

NAMES = ["Fp1", "Fp2", "F3", "F4", "C3", "C4", "O1", "O2"]
RATE, ROWS = 100, 12_000


@pytest.fixture(autouse=True)
def quiet():
    with mne.use_log_level("warning"):
        yield


def blinks(rows, rate):
    starts = np.random.default_rng(3).random(rows) < 0.3 / rate
    return np.convolve(starts, np.hanning(round(0.3 * rate)), mode="same")


def as_raw(values, names=NAMES, types="eeg"):
    raw = mne.io.RawArray(values, mne.create_info(names, RATE, types))
    # Marks the recording as filtered, and leaves the sources as they were drawn.
    with raw.info._unlock():
        raw.info["highpass"] = 1.0
    return raw


@pytest.fixture
def sources():
    rows = np.vstack([blinks(ROWS, RATE), np.random.default_rng(0).laplace(size=(7, ROWS))])
    return (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)


@pytest.fixture
def scalp():
    weights = np.random.default_rng(1).normal(size=(8, 8)) + 3 * np.eye(8)
    weights[:, 0] = [20, 20, 8, 8, 3, 3, 1, 1]
    return weights * 1e-5


@pytest.fixture
def raw(sources, scalp):
    values = np.vstack([scalp @ sources, sources[0] * 1e-4, np.zeros(ROWS)])
    raw = as_raw(values, [*NAMES, "EOG", "STI"], ["eeg"] * 8 + ["eog", "stim"])
    positions = np.random.default_rng(2).normal(size=(8, 3)) + np.array([0, 0, 2])
    positions *= 0.09 / np.linalg.norm(positions, axis=1, keepdims=True)
    places = dict(zip(NAMES, positions, strict=True))
    return raw.set_montage(mne.channels.make_dig_montage(places, coord_frame="head"))


def transfer(ica, raw, sources):
    """The correlation of each component with each true source."""
    found = ica.get_sources(raw).get_data()
    return np.corrcoef(found, sources)[: len(found), len(found) :]


def assert_apply_changes_nothing(ica, inst):
    before, after = (it.get_data(ica.ch_names) for it in (inst, ica.apply(inst.copy())))
    scale = np.abs(before).max(axis=-1, keepdims=True) + 1e-20
    assert_allclose(after / scale, before / scale, atol=1e-8)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["ica", "temporal"])
def test_a_blink_is_found_and_removed(method, raw, sources, scalp, worst_leak):
    before = raw.get_data()
    ica = unmix.mne.fit(raw, method=method)
    assert_array_equal(raw.get_data(), before)
    assert type(ica) is mne.preprocessing.ICA and ica.ch_names == NAMES
    assert worst_leak(transfer(ica, raw, sources)) < 0.01
    assert_allclose(ica.get_sources(raw).get_data().var(axis=1), 1, atol=1e-3)
    assert ica.labels_ == {"reliable": list(range(8)), "dependent": [], "unreliable": []}
    assert np.corrcoef(ica.get_components()[:, 0], scalp[:, 0])[0, 1] > 0.999

    ica.exclude, _ = ica.find_bads_eog(raw, measure="correlation", threshold=0.9)
    assert ica.exclude == [0]
    artefact = np.outer(scalp[:, 0], sources[0])
    left = ica.apply(raw.copy()).get_data(NAMES) - (before[:8] - artefact)
    assert np.sum(left**2) < 0.001 * np.sum(artefact**2)


def test_mne_plots_and_saves_the_result(raw, tmp_path):
    matplotlib = pytest.importorskip("matplotlib")
    matplotlib.use("agg")
    ica = unmix.mne.fit(raw, 5)
    ica.exclude = [0]
    assert len(ica.plot_components(show=False, res=16).axes) == 5
    evoked = mne.make_fixed_length_epochs(raw, 2.0).average()
    assert (
        "reliable" in ica.plot_sources(evoked, show=False).axes[0].get_legend().texts[0].get_text()
    )
    assert "unmix" in repr(ica) and "unmix" in ica._repr_html_()

    ica.save(tmp_path / "blink-ica.fif")
    loaded = mne.preprocessing.read_ica(tmp_path / "blink-ica.fif")
    assert (loaded.labels_, loaded.n_iter_, loaded.n_samples_) == (ica.labels_, ica.n_iter_, ROWS)
    assert_allclose(
        loaded.apply(raw.copy()).get_data(), ica.apply(raw.copy()).get_data(), atol=1e-15
    )


def test_fewer_components_span_mnes_own_principal_axes(raw):
    ica = unmix.mne.fit(raw, 3)
    theirs = mne.preprocessing.ICA(3, method="infomax", max_iter=0).fit(raw)
    assert_allclose(np.abs(ica.pca_components_ @ theirs.pca_components_.T), np.eye(8), atol=1e-6)
    assert_allclose(ica.get_sources(raw).get_data().var(axis=1), 1, atol=1e-3)
    assert_apply_changes_nothing(ica, raw)


def test_picks_and_bad_channels(raw):
    raw.info["bads"] = ["C3"]
    raw["C3"] = np.nan
    assert unmix.mne.fit(raw).ch_names == [name for name in NAMES if name != "C3"]
    ica = unmix.mne.fit(raw, picks=["O2", "Fp1", "F4"])
    assert sorted(ica.ch_names) == ["F4", "Fp1", "O2"]
    assert_allclose(ica.get_sources(raw).get_data().var(axis=1), 1, atol=1e-3)


@pytest.mark.parametrize("n_components", [None, 5])
@pytest.mark.parametrize("date", [None, 1e9])
def test_bad_stretches_are_left_out_of_a_cropped_recording(n_components, date, raw):
    raw.set_meas_date(date).crop(tmin=7)
    raw.set_annotations(mne.Annotations([10, 50], [5, 2], ["BAD_move", "stimulus"]))
    expected = unmix.mne.fit(raw, n_components)
    raw[:, 1000:1500] = np.nan
    ica = unmix.mne.fit(raw, n_components)
    assert ica.n_samples_ == raw.get_data(reject_by_annotation="omit").shape[1]
    assert_allclose(ica.unmixing_matrix_, expected.unmixing_matrix_)
    with pytest.raises(ValueError, match='row 1000, channel "Fp1"'):
        unmix.mne.fit(raw, n_components, reject_by_annotation=False)


def test_epochs_and_joined_recordings_have_breaks(raw):
    pieces = [raw.copy().crop(start, start + 30, include_tmax=False) for start in (60, 0, 30)]
    x = np.hstack([piece.get_data(NAMES) for piece in pieces]).T
    expected = unmix.TemporalICA().fit(x, breaks=[3000, 6000]).mixing_
    assert not np.allclose(unmix.TemporalICA().fit(x).mixing_, expected, atol=1e-12)

    epochs = mne.EpochsArray([piece.get_data() for piece in pieces], raw.info)
    for inst, kind in (epochs, "epochs"), (mne.concatenate_raws(pieces), "raw"):
        ica = unmix.mne.fit(inst, method="temporal")
        assert (ica.current_fit, ica.n_samples_) == (kind, 9000)
        assert_allclose(ica.pre_whitener_ * ica.get_components(), expected, atol=1e-12)
        assert_apply_changes_nothing(ica, inst)


def test_lazy_epochs_are_rejected_as_usual(raw):
    raw[0, 250] = 1.0
    events = mne.make_fixed_length_events(raw, duration=2.0)
    epochs = mne.Epochs(raw, events, tmin=0, tmax=1.99, baseline=(0, 1), reject={"eeg": 0.1})
    with pytest.warns(unmix.UnmixWarning, match="baseline"):
        ica = unmix.mne.fit(epochs)
    assert (ica.n_samples_, ica.reject_) == (ROWS - 200, {"eeg": 0.1})


def test_tesla_beside_volts(sources, scalp, worst_leak):
    units = np.repeat([1, 1e-8, 1e-6], [4, 2, 2])[:, None]
    raw = as_raw(units * scalp @ sources, types=["eeg"] * 4 + ["mag"] * 2 + ["grad"] * 2)
    ica = unmix.mne.fit(raw)
    assert worst_leak(transfer(ica, raw, sources)) < 0.01
    assert len(set(ica.pre_whitener_[:4, 0])) == 1
    assert_apply_changes_nothing(ica, raw)


@pytest.mark.parametrize(
    ("prepare", "rank"),
    [
        (lambda raw: raw.set_eeg_reference(), 7),
        (lambda raw: raw.set_eeg_reference(["O1"]), 7),
        (lambda raw: raw.set_eeg_reference(projection=True).apply_proj(), 7),
        (lambda raw: raw.set_eeg_reference(projection=True).apply_proj().drop_channels("O1"), 6),
        (lambda raw: raw.set_eeg_reference(projection=True), 8),
    ],
)
def test_references_and_projectors_lower_the_rank(prepare, rank, raw, recwarn):
    raw = prepare(raw)
    ica = unmix.mne.fit(raw)
    assert ica.n_components_ == rank
    assert any(f"rank {rank}" in str(warning.message) for warning in recwarn) == (rank < 8)
    assert_allclose(ica.get_sources(raw).get_data().var(axis=1), 1, atol=1e-3)
    with pytest.raises(ValueError, match=f"have rank {rank}"):
        unmix.mne.fit(raw, rank + 1)


def test_a_glitch_costs_no_component(raw, sources, worst_leak):
    spoilt = raw.copy()
    spoilt[:8, 500] = np.random.default_rng(4).normal(size=(8, 1)) * 1e3
    with pytest.warns(unmix.UnmixWarning, match="row 500"):
        ica = unmix.mne.fit(spoilt)
    assert ica.n_components_ == 8 and worst_leak(transfer(ica, raw, sources)) < 0.01


def test_wrong_arguments_are_named(raw):
    with pytest.raises(TypeError, match="Raw or Epochs"):
        unmix.mne.fit(raw.get_data())
    with pytest.raises(ValueError, match="method"):
        unmix.mne.fit(raw, method="fastica")
    with pytest.raises(TypeError, match="n_components"):
        unmix.mne.fit(raw, 0.99)


def test_mne_is_optional():
    code = "import sys; sys.modules['mne'] = None; from unmix import *; import unmix; unmix.mne"
    done = subprocess.run([sys.executable, "-c", code], check=False, capture_output=True, text=True)
    assert done.stderr.rstrip().endswith("pip install mne")


def test_a_filter_hides_no_ghosts_in_real_eeg(data_folder):
    raw = mne.io.read_raw_edf(data_folder / "recordings/eegmat_Subject00_1.edf", preload=True)
    with pytest.warns(unmix.UnmixWarning, match="rank 19"):
        ica = unmix.mne.fit(raw.filter(1, None))
    assert ica.n_components_ == 19
    with pytest.raises(ValueError, match="rank 19"):
        unmix.mne.fit(raw, 20)
    assert_apply_changes_nothing(ica, raw)


def test_an_artefact_planted_in_real_eeg_is_removed(data_folder):
    raw = mne.io.read_raw_edf(data_folder / "recordings/eegmmidb_S001R03.edf", preload=True)
    raw.pick(raw.ch_names[::2]).filter(1, None)
    wave = mne.filter.filter_data(blinks(raw.n_times, 160), 160, 1, None)
    artefact = np.outer(np.random.default_rng(0).normal(size=32), wave) * 150e-6
    spoilt = mne.io.RawArray(raw.get_data() + artefact, raw.info)
    ica = unmix.mne.fit(spoilt)
    planted = np.abs(transfer(ica, spoilt, wave)).argmax()
    left = ica.apply(spoilt, exclude=[planted]).get_data() - raw.get_data()
    assert np.sum(left**2) < 0.03 * np.sum(artefact**2)
