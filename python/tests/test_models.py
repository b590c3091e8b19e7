import pickle

import numpy as np
import pytest
import unmix
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

RATE = 4000


def room():
    """Two microphones, and what the first hears of each source."""
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 60_000)) * rng.exponential(size=(2, 40)).repeat(1500, axis=1)
    heard = np.column_stack([a + 0.3 * np.roll(a, 40), np.roll(b, 3)])
    return np.column_stack([heard.sum(1), np.roll(a, 3) + b - 0.3 * np.roll(b, 25)]), heard


def distorted():
    sources = np.random.default_rng(0).uniform(-1, 1, size=(4000, 2))
    mixed = sources @ np.array([[2.0, 1.0], [-1.0, 2.0]])
    return np.column_stack([np.tanh(mixed[:, 0]), np.exp(mixed[:, 1])]), sources


CASES = [(unmix.ConvolutiveICA(rate=RATE), room), (unmix.PostNonlinearICA(), distorted)]
each_model = pytest.mark.parametrize(("model", "mixture"), CASES)


@each_model
def test_it_separates_and_survives_a_pickle(model, mixture):
    x, truth = mixture()
    fitted = clone(model).fit(x.astype(np.float32))
    found = fitted.transform(x)
    assert abs(np.corrcoef(truth.T, found.T)[:2, 2:]).max(1).min() > 0.99
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform(x), found)
    np.testing.assert_array_equal(fitted.clean(x, remove=[]), x)
    assert len(fitted.get_feature_names_out()) == 2


@each_model
def test_mistakes_are_named(model, mixture):
    x, _ = mixture()
    with pytest.raises(NotFittedError):
        model.transform(x)
    with pytest.raises(ValueError, match="no component 2"):
        clone(model).fit(x).clean(x, remove=[2])
    x[7, 1] = np.nan
    with pytest.raises(ValueError, match="row 7, channel 1"):
        clone(model).fit(x)


@each_model
def test_rows_that_are_left_out_may_hold_anything(model, mixture, tmp_path):
    x, truth = mixture()
    holed = np.insert(x, [1000] * 50, np.nan, axis=0)
    fitted = clone(model).fit(holed, breaks=[3000], leave_out=[(1000, 1050)])
    assert abs(np.corrcoef(truth.T, fitted.transform(x).T)[:2, 2:]).max(1).min() > 0.99
    fitted.report(holed, tmp_path / "report.html", breaks=[3000])


def test_the_sources_of_a_room_give_its_channels_back():
    x, _ = room()
    model = unmix.ConvolutiveICA(rate=RATE).fit(x)
    assert (model.inverse_transform(model.transform(x)) - x).var() < 0.01 * x.var()


def test_a_flat_or_repeated_microphone_is_named():
    x, _ = room()
    with pytest.warns(unmix.UnmixWarning) as caught:
        unmix.ConvolutiveICA(rate=RATE).fit(np.column_stack([x, 0 * x[:, 0], x[:, 1]]))
    flat, repeated = sorted((str(it.message) for it in caught), key=lambda it: "duplicate" in it)
    assert "channel 2" in flat and "channel 3 is a duplicate of channel 1" in repeated


def test_a_silent_first_microphone_is_passed_over():
    x, _ = room()
    with pytest.warns(unmix.UnmixWarning):
        model = unmix.ConvolutiveICA(rate=RATE).fit(np.pad(x, ((0, 0), (1, 0))))
    found = model.transform(np.pad(x, ((0, 0), (1, 0))))
    np.testing.assert_allclose(found.sum(1) + model.mean_[1], x[:, 0], atol=1e-9)


def test_the_curves_are_those_that_correct_the_channels():
    x, _ = distorted()
    model = unmix.PostNonlinearICA().fit(x)
    knots, values, _ = model.curves_[1].T
    np.testing.assert_allclose(model.correct(np.column_stack([knots, knots]))[:, 1], values)
    assert np.corrcoef(np.log(knots), values)[0, 1] > 0.999
    np.testing.assert_allclose(model.inverse_transform(model.transform(x)), x, atol=1e-9)


@each_model
def test_the_model_file_keeps_every_number(model, mixture, tmp_path):
    x, _ = mixture()
    fitted, first, second = clone(model).fit(x), tmp_path / "a.json", tmp_path / "b.json"
    fitted.save(first)
    loaded = pickle.loads(pickle.dumps(unmix.load(first)))
    assert type(loaded) is type(model) and loaded.get_params() == model.get_params()
    np.testing.assert_array_equal(loaded.transform(x), fitted.transform(x))
    loaded.save(second)
    assert first.read_bytes() == second.read_bytes()


@each_model
def test_the_report_keeps_names_as_text(model, mixture, tmp_path):
    x, _ = mixture()
    clone(model).fit(x).report(x, tmp_path / "report.html", channels=["<i>left", "right"])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "dependence that remains" in page and "left" in page and "<i>left" not in page
    assert page.count("<audio") == (2 if isinstance(model, unmix.ConvolutiveICA) else 0)
