"""What the estimators of these models share."""

import warnings
from abc import abstractmethod
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Protocol

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from unmix import _core
from unmix._ica import _ARRAY
from unmix._warning import UnmixWarning


class _Unmixing(Protocol):
    def sources(self, x: NDArray[Any]) -> NDArray[np.float64]: ...
    def cleaned(self, x: NDArray[Any], remove: list[int]) -> NDArray[np.float64]: ...


class Separator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    n_jobs: int | None
    mixing_: NDArray[Any]

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The sources of `X`, of shape (n_samples, n_components)."""
        check_is_fitted(self)
        return self._unmixing().sources(validate_data(self, X, reset=False, **_ARRAY))

    def clean(self, X: ArrayLike, remove: Iterable[int]) -> NDArray[np.float64]:
        """`X` as the channels would have recorded it without the components to `remove`."""
        check_is_fitted(self)
        components = [check_scalar(k, "each of remove", Integral, min_val=0) for k in remove]
        return self._unmixing().cleaned(validate_data(self, X, reset=False, **_ARRAY), components)

    @abstractmethod
    def _unmixing(self) -> _Unmixing: ...

    def _prepare(self, X: ArrayLike) -> "tuple[NDArray[Any], _core._ModelOptions]":
        samples = validate_data(self, X, **_ARRAY)
        names = list(getattr(self, "feature_names_in_", []))
        return samples, {"threads": self._threads(), "names": names}

    def _announce(self, notices: list[str]) -> None:
        self.notices_ = notices
        for notice in notices:
            warnings.warn(notice, UnmixWarning, stacklevel=3)

    def _threads(self) -> int | None:
        return None if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    @property
    def _n_features_out(self) -> int:
        return int(self.mixing_.shape[-1])
