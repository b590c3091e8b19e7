"""`unmix.picard`, beside the function that it stands in for."""

import inspect

import numpy as np
import pytest
import unmix
from numpy.testing import assert_allclose

peer = pytest.importorskip("picard")


def test_the_signature_is_picards():
    def parameters(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    assert parameters(unmix.picard) == parameters(peer.picard)


@pytest.mark.filterwarnings("error::unmix.UnmixWarning")
@pytest.mark.parametrize("n_components", [None, 4, 3, 1])
def test_whitening_is_picards(n_components, x):
    ours = unmix.picard(x.T, n_components=n_components, return_X_mean=True, return_n_iter=True)
    theirs = peer.picard(x.T, n_components=n_components, return_X_mean=True, random_state=0)
    K, W, Y, mean, n_iter = ours
    assert_allclose(K, theirs[0], atol=1e-8)
    assert_allclose(mean, theirs[3])
    assert_allclose(Y, W @ K @ (x - mean).T, atol=1e-10)
    assert_allclose(Y.var(axis=1), 1, atol=1e-3)
    assert isinstance(n_iter, int)


def test_sources_are_picards(x, worst_leak):
    _, ours, _ = unmix.picard(x.T)
    _, theirs, _ = peer.picard(x.T, random_state=0)
    assert worst_leak(ours @ np.linalg.inv(theirs)) < 0.01


def test_without_whitening_or_centring(x, mixing, worst_leak):
    K, W, Y, mean = unmix.picard(x.T, whiten=False, centering=False, return_X_mean=True)
    assert K is None and not mean.any()
    assert_allclose(Y, W @ x.T)
    assert worst_leak(W @ mixing) < 0.01


@pytest.mark.filterwarnings("ignore:the fit did not converge")
@pytest.mark.parametrize("options", [{}, {"n_components": 3}, {"whiten": False}])
def test_w_init_is_where_the_search_starts(options, x):
    _, W, _ = unmix.picard(x.T, **options)
    _, again, _ = unmix.picard(x.T, w_init=W, max_iter=0, **options)
    assert_allclose(again, W, atol=1e-3)
    with pytest.raises(ValueError, match="w_init"):
        unmix.picard(x.T, w_init=W[:, :2], **options)


def test_a_copied_channel_gives_no_ghost(x):
    x = np.column_stack([x, x[:, 0]])
    with pytest.warns(unmix.UnmixWarning):
        K, W, Y = unmix.picard(x.T)
    assert K.shape == (4, 5)
    assert_allclose(np.linalg.pinv(W @ K) @ Y, (x - x.mean(axis=0)).T, atol=1e-8)


def test_mne_takes_it_for_picard(x, mixing, worst_leak, monkeypatch):
    mne = pytest.importorskip("mne")
    monkeypatch.setattr(peer, "picard", unmix.picard)
    raw = mne.io.RawArray(x.T, mne.create_info(4, 100, "eeg"), verbose="error")
    ica = mne.preprocessing.ICA(method="picard").fit(raw, verbose="error")
    assert worst_leak(ica.unmixing_matrix_ @ ica.pca_components_ @ mixing) < 0.01
