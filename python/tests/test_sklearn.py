"""The estimators inside scikit-learn and pandas."""

import pickle

import numpy as np
import pandas as pd
import pytest
import unmix
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

ESTIMATORS = [unmix.ICA(), unmix.TemporalICA()]


@pytest.mark.filterwarnings("ignore::unmix.UnmixWarning")
@estimator_checks.parametrize_with_checks(ESTIMATORS)
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_scikit_learns_pandas_checks(estimator, check):
    check(type(estimator).__name__, estimator)


def test_a_grid_search_tunes_a_pipeline(x, mixing):
    source = np.linalg.solve(mixing, x.T)[3]
    pipeline = make_pipeline(StandardScaler(), unmix.ICA(), LogisticRegression())
    search = GridSearchCV(pipeline, {"ica__n_components": [1, 4]}, cv=2, error_score="raise")
    search.fit(x, source > np.median(source))
    assert search.best_params_ == {"ica__n_components": 4} and search.best_score_ > 0.98


@pytest.mark.parametrize("kind", [unmix.ICA, unmix.TemporalICA])
def test_clones_and_pickles_keep_the_filter(kind, x):
    ica = kind(3, rate=100, high_pass=2).fit(x)
    assert_array_equal(pickle.loads(pickle.dumps(ica)).transform(x), ica.transform(x))
    assert not hasattr(clone(ica), "components_")
    assert_array_equal(clone(ica).fit_transform(x), ica.transform(x))
    assert pickle.loads(pickle.dumps(ica.trust(x))).verdict == ica.trust(x).verdict


@pytest.mark.filterwarnings("error")
def test_frames_keep_their_labels(x):
    frame = pd.DataFrame(x, index=np.arange(len(x)) / 100, columns=["Fz", "Cz", "Pz", "Oz"])
    ica = unmix.ICA().set_output(transform="pandas")
    sources = ica.fit_transform(frame)
    assert list(sources.columns) == ["ica0", "ica1", "ica2", "ica3"]
    assert sources.index.equals(frame.index)
    assert_allclose(ica.inverse_transform(sources), x, atol=1e-10)
    pd.testing.assert_frame_equal(ica.clean(frame, remove=[]), frame)
    with pytest.raises(ValueError, match="same order"):
        ica.clean(frame.iloc[:, ::-1], remove=[0])
