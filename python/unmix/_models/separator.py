"""What the estimators of these models share."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from unmix import _core
from unmix._ica import ICA, thread_limit


class _Unmixing(Protocol):
    def sources(self, x: NDArray[Any]) -> NDArray[np.float64]: ...
    def cleaned(self, x: NDArray[Any], remove: list[int]) -> NDArray[np.float64]: ...


class Separator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    n_jobs: int | None
    mixing_: NDArray[Any]

    # Arrays, tables and their names are taken just as the linear estimator takes them.
    _samples = ICA._samples
    _names = ICA._names

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The sources of `X`, of shape (n_samples, n_components)."""
        return self._unmixing().sources(self._samples(X))

    def clean(self, X: ArrayLike, remove: Iterable[int]) -> Any:
        """`X` as the channels would have recorded it without the components to `remove`.

        A pandas DataFrame comes back as one, with its index and columns.
        """
        return ICA.clean(self, X, remove)

    @abstractmethod
    def _unmixing(self) -> _Unmixing: ...

    def _options(self) -> "_core._ModelOptions":
        return {"threads": thread_limit(self.n_jobs), "names": self._names()}

    @property
    def _n_features_out(self) -> int:
        return int(self.mixing_.shape[-1])
