"""Gaussian mixtures and landscapes, against SciPy and the papers."""

import pickle

import numpy as np
import pytest
import unmix
from scipy import integrate, stats

FIRST = unmix.Mixture([0.5, 0.5], [-0.995, 0.995], [0.1, 0.1])
SECOND = unmix.Mixture([0.6, 0.4], [-0.81, 1.22], [0.1, 0.1])


def test_mixture_matches_scipy():
    law = unmix.Mixture([0.3, 0.7], [-1, 0.5], [0.2, 1.5])

    def density(x):
        return 0.3 * stats.norm.pdf(x, -1, 0.2) + 0.7 * stats.norm.pdf(x, 0.5, 1.5)

    x = np.linspace(-4, 4, 12).reshape(3, 4)
    np.testing.assert_allclose(law.density(x), density(x), rtol=1e-12)
    slope = np.log(density(x - 1e-6) / density(x + 1e-6)) / 2e-6
    np.testing.assert_allclose(law.score(x), slope, atol=1e-7)
    entropy = integrate.quad(lambda x: -density(x) * np.log(density(x)), -15, 15, points=[-1])[0]
    assert law.entropy() == pytest.approx(entropy, abs=1e-8)
    assert not law.is_separable()
    assert law.separable_error() == pytest.approx(law.separable_entropy() / entropy - 1)


def test_joint_mixture_matches_scipy():
    means, shapes = [[0, 1, 2], [1, -1, 0]], [np.eye(3) + 0.5, np.diag([1, 2, 0.3])]
    law = unmix.JointMixture([0.25, 0.75], means, shapes)
    x = law.sample(50_000, seed=0)
    first, second = (stats.multivariate_normal(*mode) for mode in zip(means, shapes, strict=True))
    density = 0.25 * first.pdf(x) + 0.75 * second.pdf(x)
    np.testing.assert_allclose(law.density(x), density, rtol=1e-11)
    assert law.entropy() == pytest.approx(-law.log_density(x).mean(), abs=0.02)
    difference = law.score_difference(x)
    np.testing.assert_allclose(difference, law.marginal_score(x) - law.joint_score(x))
    assert law.score_difference_energy() == pytest.approx((difference**2).sum(1).mean(), rel=0.03)
    assert sorted(unmix.JointMixture.fit(x).weights) == pytest.approx([0.25, 0.75], abs=0.01)


def test_linear_combination_is_a_marginal_of_the_joint_law():
    joint = unmix.JointMixture.independent([FIRST, SECOND]).transformed([[2, -1], [0, 1]])
    combined = unmix.Mixture.linear_combination([2, -1], [FIRST, SECOND])
    assert combined.entropy() == pytest.approx(joint.marginals()[0].entropy())
    assert unmix.Mixture.fit(combined.sample(4000, seed=0), order=4).entropy() == pytest.approx(
        combined.entropy(), abs=0.05
    )


def test_samples_repeat_only_with_a_seed():
    assert np.array_equal(FIRST.sample(5, seed=1), FIRST.sample(5, seed=1))
    assert not np.array_equal(FIRST.sample(5), FIRST.sample(5))


def test_an_impossible_sample_size_raises():
    with pytest.raises(MemoryError):
        FIRST.sample(2**62)


def test_mixtures_survive_pickling():
    for law in (SECOND, unmix.JointMixture.rotated(FIRST, SECOND, 0.3)):
        assert pickle.loads(pickle.dumps(law)).entropy() == pytest.approx(law.entropy())


def test_landscape_of_mixtures_and_of_signals():
    exact = unmix.landscape(FIRST, SECOND, base=2)
    assert exact.spurious == pytest.approx([0.795348], abs=1e-6)
    assert exact.entropy[[0, -1]] == pytest.approx([-0.303882, -0.274833], abs=1e-6)
    assert exact.entropy_minima[1].value == pytest.approx(0.210643, abs=1e-6)
    estimated = unmix.landscape(FIRST.sample(3000, seed=0), SECOND.sample(3000, seed=1))
    assert estimated.spurious == pytest.approx(exact.spurious, abs=0.02)
    with pytest.raises(TypeError, match="one of each"):
        unmix.landscape(FIRST, np.arange(50))
