"""Entropy, mutual information and scores, against SciPy's closed forms."""

import numpy as np
import pytest
import unmix
from scipy import stats


@pytest.fixture
def pair():
    return np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.75], [0.75, 1]], 5000)


@pytest.mark.parametrize(
    "law", [stats.laplace(), stats.gamma(0.5), stats.t(2), stats.beta(2, 5), stats.lognorm(2)]
)
def test_entropy_matches_closed_forms(law):
    x = law.rvs(100_000, random_state=0)
    assert unmix.entropy(x) == pytest.approx(law.entropy(), abs=0.02)
    assert unmix.entropy(x, base=2) == pytest.approx(unmix.entropy(x) / np.log(2))


def test_heavy_tailed_pair():
    law = stats.multivariate_t([0, 0], [[1, 0.5], [0.5, 1]], df=3, seed=0)
    x = law.rvs(20_000)
    information = 2 * stats.t(3).entropy() - law.entropy()
    assert unmix.entropy(x) == pytest.approx(law.entropy(), abs=0.04)
    assert unmix.mutual_information(x) == pytest.approx(information, abs=0.02)


def test_every_way_to_ask_for_a_pair_agrees(pair):
    found = unmix.mutual_information(*pair.T)
    assert found == pytest.approx(0.4133, abs=0.04)
    assert found == unmix.mutual_information(pair)
    assert found == unmix.mutual_information(pair[:, :1], pair[:, 1].tolist())
    assert found == unmix.pairwise_mutual_information(pair)[0, 1]


def test_type_and_layout_change_nothing(pair):
    x = np.round(100 * pair)
    packed = np.zeros(len(x), dtype=[("flag", "u1"), ("values", "f8", 2)])
    packed["values"] = x
    forms = [x.astype("i2"), x.astype(">f4"), np.asfortranarray(x), x.tolist(), packed["values"]]
    for form in forms:
        assert unmix.entropy(form) == pytest.approx(unmix.entropy(x))
        assert unmix.mutual_information(form) == unmix.mutual_information(x)
        np.testing.assert_allclose(unmix.score(form), unmix.score(x), atol=1e-9)


def test_score_has_the_shape_of_its_input(pair):
    assert unmix.score(pair[:, 0]).shape == (5000,)
    truth = pair @ np.linalg.inv([[1, 0.75], [0.75, 1]])
    assert np.mean((unmix.score(pair) - truth) ** 2) < 0.01


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.ones(50), "constant"),
        (np.r_[np.arange(50), np.nan], "row 50, column 0: NaN"),
        (np.ma.masked_equal(np.arange(50), 7), "row 7"),
        (np.arange(5), "too few samples"),
        (np.arange(50) * 1j, "complex"),
        (np.zeros((20, 2, 2)), "3 axes"),
        (3.0, "0 axes"),
    ],
)
def test_bad_input_is_named(x, cause):
    for function in (unmix.entropy, unmix.score, lambda x: unmix.mutual_information(x, x)):
        with pytest.raises(ValueError, match=cause):
            function(x)


def test_bad_arguments_are_named(pair):
    with pytest.raises(ValueError, match="unequal lengths: 5000 and 4999"):
        unmix.mutual_information(pair[:, 0], pair[1:, 1])
    with pytest.raises(ValueError, match="at least two columns"):
        unmix.mutual_information(pair[:, 0])
    with pytest.raises(ValueError, match="base"):
        unmix.entropy(pair, base=1)
