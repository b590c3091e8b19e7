"""`ICA` and `TemporalICA` as Python meets them. Their mathematics is tested in Rust."""

import signal
import sys
import threading

import numpy as np
import pandas as pd
import pytest
import unmix
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from sklearn.decomposition import FastICA
from sklearn.exceptions import NotFittedError

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[unmix.ICA, unmix.TemporalICA])
def estimator(request):
    return request.param


def test_attributes_mean_what_they_say(estimator, x, mixing, worst_leak):
    ica = estimator().fit(x)
    sources = ica.transform(x)
    assert worst_leak(ica.components_ @ mixing) < 0.01
    assert_allclose(sources, (x - ica.mean_) @ ica.components_.T, atol=1e-12)
    assert_allclose(sources.var(axis=0), 1, atol=1e-3)
    assert_allclose(ica.mean_, x.mean(axis=0))
    assert_allclose(ica.inverse_transform(sources), x, atol=1e-10)
    shares = np.sum(ica.mixing_**2, axis=0) / x.var(axis=0).sum()
    assert_allclose(ica.explained_variance_ratio_, shares, rtol=1e-3)
    assert np.all(np.diff(shares) < 0)
    assert_array_equal(ica.mixing_.max(axis=0), np.abs(ica.mixing_).max(axis=0))
    assert (ica.rank_, ica.converged_, ica.notices_) == (4, True, []) and ica.n_iter_ > 0


def test_agrees_with_fastica(x, worst_leak):
    peer = FastICA(random_state=0).fit(x)
    assert worst_leak(unmix.ICA().fit(x).components_ @ peer.mixing_) < 0.01


def test_only_the_temporal_method_separates_gaussian_resonances(mixing, worst_leak):
    noise = np.random.default_rng(0).normal(size=(4, 8000))
    poles = (-0.8, -0.2, 0.4, 0.9)
    sources = np.array([lfilter([1], [1, -a], row) for a, row in zip(poles, noise, strict=True)])
    x = (mixing @ (sources / sources.std(axis=1, keepdims=True))).T
    ica = unmix.TemporalICA().fit(x)
    assert worst_leak(ica.components_ @ mixing) < 0.01
    assert "spectrogram" in ica.trust(x).model
    with pytest.warns(unmix.UnmixWarning, match="Gaussian"):
        unmix.ICA().fit(x)


def unaligned(x):
    records = np.zeros(x.shape, dtype=[("flag", "u1"), ("value", "f8")])
    records["value"] = x
    return records["value"]


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        pd.DataFrame,
        unaligned,
        pytest.param(lambda x: x.repeat(2, axis=1)[:, ::2], id="strided"),
        pytest.param(lambda x: x[::-1].copy()[::-1], id="reversed"),
        *(
            pytest.param(lambda x, dtype=dtype: x.astype(dtype), id=dtype)
            for dtype in ("f4", "i2", "i4", "i8", ">f8", ">i2", "O")
        ),
    ],
)
def test_type_and_memory_order_change_nothing(form, x):
    x = np.round(x * 100)
    expected, ica = unmix.ICA().fit(x), unmix.ICA().fit(form(x))
    assert_array_equal(ica.components_, expected.components_)
    assert_array_equal(ica.transform(form(x)), expected.transform(x))
    assert_array_equal(unmix.extract(form(x)), unmix.extract(x))


@pytest.mark.parametrize("n_jobs", [1, 2, -1, -2, -100, np.int64(2)])
def test_thread_count_changes_nothing(estimator, n_jobs, x):
    assert_array_equal(estimator(n_jobs=n_jobs).fit(x).components_, estimator().fit(x).components_)


def test_a_start_at_the_answer_saves_steps(x):
    cold = unmix.ICA().fit(x)
    warm = unmix.ICA(start=cold.components_.tolist()).fit(x)
    assert warm.n_iter_ < cold.n_iter_
    assert_allclose(warm.components_ @ cold.mixing_, np.eye(4), atol=0.03)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n_components": 5}, ValueError, "allows 1 to 4"),
        ({"n_components": 0}, ValueError, "n_components"),
        ({"n_components": 0.9}, TypeError, "n_components"),
        ({"high_pass": 1}, ValueError, "pass rate"),
        ({"high_pass": 60, "rate": 100}, ValueError, "not possible"),
        ({"start": np.eye(3)}, ValueError, "shape of the start"),
        ({"start": np.ones((4, 4))}, ValueError, "linearly dependent"),
        ({"max_iter": -1}, ValueError, "max_iter"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
    ],
)
def test_bad_options_are_named(options, error, message, x):
    with pytest.raises(error, match=message):
        unmix.ICA(**options).fit(x)


def test_bad_data_is_placed(estimator, x):
    ica = estimator().fit(x)
    with pytest.raises(ValueError, match="swapped"):
        estimator().fit(x.T)
    with pytest.raises(NotFittedError):
        estimator().clean(x, [0])
    x[17, 2] = np.nan
    for use in (estimator().fit, ica.transform, ica.trust, lambda x: ica.clean(x, [0])):
        with pytest.raises(ValueError, match="row 17, channel 2: the value is NaN"):
            use(x)
    with pytest.raises(ValueError, match='row 17, channel "c"'):
        estimator().fit(pd.DataFrame(x, columns=list("abcd")))


def test_a_masked_value_is_not_fitted_as_a_number(x):
    masked = np.ma.array(x)
    masked[17, 2] = np.ma.masked
    for use in unmix.ICA().fit, unmix.extract:
        with pytest.raises(ValueError, match="row 17, channel 2"):
            use(masked)


def test_notices_are_warnings_at_the_callers_line(x):
    with pytest.warns(unmix.UnmixWarning) as caught:
        ica = unmix.ICA().fit(pd.DataFrame(x, columns=list("abcd")).assign(dead=1.0))
    assert [str(warning.message) for warning in caught] == ica.notices_
    assert '"dead"' in ica.notices_[0] and ica.components_.shape == (4, 5)
    assert caught[0].filename == __file__
    with pytest.warns(unmix.UnmixWarning, match="did not converge"):
        assert not unmix.ICA(max_iter=1).fit(x).converged_


def test_left_out_rows_have_no_say(estimator, x):
    expected = estimator().fit(np.delete(x, slice(100, 300), axis=0), breaks=[100])
    x[100:300] = np.nan
    ica = estimator().fit(x, leave_out=np.array([[100, 300]]))
    assert_allclose(ica.components_, expected.components_, atol=1e-4)
    assert ica.trust(x, leave_out=[(100, 300)]).verdict == ["reliable"] * 4
    with pytest.raises(ValueError, match="stops before it starts"):
        ica.fit(x, leave_out=[(300, 100)])


def test_no_filter_runs_across_a_break(x):
    ica = unmix.ICA(rate=100, high_pass=1)
    expected = ica.fit_transform(x, breaks=[2000])
    x[2000:] += 50
    assert_allclose(ica.fit_transform(x, breaks=[2000]), expected, atol=0.05)
    assert np.abs(ica.transform(x) - expected).max() > 1


@pytest.mark.parametrize("options", [{}, {"n_components": 2}, {"rate": 100, "high_pass": 1}])
def test_clean_takes_out_only_what_is_asked(options, x):
    ica = unmix.ICA(**options).fit(x)
    assert_array_equal(ica.clean(x, remove=[]), x)
    cleaned = ica.clean(x, remove=np.array([1]))
    assert_allclose(cleaned.mean(axis=0), x.mean(axis=0))
    assert np.linalg.matrix_rank(x - cleaned, tol=1e-8) == 1
    assert ica.transform(cleaned)[:, 1].std() < 1e-6
    assert_allclose(ica.transform(cleaned)[:, 0], ica.transform(x)[:, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("remove", "error"),
    [([4], ValueError), ([-1], ValueError), ([0.5], TypeError), ([True, False], TypeError)],
)
def test_clean_refuses_what_is_no_component(remove, error, x):
    with pytest.raises(error):
        unmix.ICA().fit(x).clean(x, remove)


def test_trust_prints_as_a_table(x):
    x = np.column_stack([x, np.random.default_rng(2).normal(size=(len(x), 2)) / 10])
    trust = unmix.ICA().fit(x).trust(x)
    assert trust.verdict == ["reliable"] * 4 + ["unreliable"] * 2
    assert (trust.groups, trust.delayed, trust.dependence.shape) == ([], False, (6, 6))
    header, *lines = repr(trust).splitlines()
    assert header.split() == ["component", "verdict", "leak", "reason"]
    assert lines[5].split(maxsplit=3) == [
        "5",
        "unreliable",
        f"{trust.leak[5]:.2%}",
        trust.reason[5],
    ]
    assert trust._repr_html_().count("<tr>") == 7


def test_extract_gives_the_source_of_least_entropy_first(x, mixing, worst_leak):
    transfer = unmix.extract(x, count=2) @ mixing
    # At unit variance the exponential law has 1 nat, the uniform 1.24 and Laplace's 1.35.
    assert np.abs(transfer).argmax(axis=1).tolist() == [2, 1]
    assert worst_leak(transfer) < 0.01
    with pytest.raises(ValueError, match="allows 1 to 4"):
        unmix.extract(x, count=5)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_other_threads_run_during_a_fit_and_ctrl_c_stops_it(estimator, monkeypatch):
    x = np.random.default_rng(0).standard_normal((20_000, 200), dtype=np.float32)
    entered, outcomes, fit = threading.Event(), [], unmix._core.fit

    def watched_fit(*arguments):
        entered.set()
        # `extend` stores a result before Python next looks for signals.
        outcomes.extend(map(fit, *zip(arguments)))

    def interrupt():
        entered.wait()
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(unmix._core, "fit", watched_fit)
    interval, handler = (
        sys.getswitchinterval(),
        signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    # The other thread now runs only when this one gives the GIL up.
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            estimator().fit(x)
    finally:
        sys.setswitchinterval(interval)
        signal.signal(signal.SIGINT, handler)
    assert outcomes == []


def test_rhythms_with_like_spectra_are_judged_by_the_model_that_parted_them(data_folder):
    eeg = unmix.read(data_folder / "recordings/eegmmidb_S001R03.edf")
    with pytest.warns(unmix.UnmixWarning, match="padding"):
        ica = unmix.TemporalICA(high_pass=1, rate=eeg.rate).fit(eeg.samples)
    trust = ica.trust(eeg.samples)
    assert max(trust.leak) < 0.9
    assert list(trust.verdict).count("reliable") > 12
