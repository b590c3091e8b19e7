"""What the estimators of all mixing models share: how they take arrays, and what they do to them."""

import sys
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from joblib import cpu_count
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_scalar
from sklearn.utils.validation import validate_data

from unmix import _core

# The core reads these types in place, and names the row and channel of a NaN itself.
_TYPES = [np.float64, np.float32, np.int32, np.int16]
_ARRAY: dict[str, Any] = {"dtype": _TYPES, "ensure_all_finite": False}

Rows = Sequence[int]
Stretches = Sequence[tuple[int, int]]


class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer around one of the core's separations. A subclass fits it, and rebuilds it."""

    n_components: int | None
    n_jobs: int | None
    mixing_: NDArray[Any]

    def fit_transform(
        self, X: ArrayLike, y: object = None, *, breaks: Rows = (), leave_out: Stretches = ()
    ) -> NDArray[np.float64]:
        """As `fit` and then `transform`.

        >>> import numpy as np, unmix
        >>> x = np.random.default_rng(0).laplace(size=(2000, 2)) @ [[2, 1], [1, 1]]
        >>> unmix.ICA().fit_transform(x).shape
        (2000, 2)
        """
        self.fit(X, breaks=breaks, leave_out=leave_out)
        return self.transform(X, breaks=breaks)

    def transform(self, X: ArrayLike, *, breaks: Rows = ()) -> NDArray[np.float64]:
        """The sources of `X`, filtered if the model has a filter, though not across `breaks`.

        >>> import numpy as np, unmix
        >>> x = np.random.default_rng(0).laplace(size=(2000, 2)) @ [[2, 1], [1, 1]]
        >>> unmix.ICA().fit(x[:1500]).transform(x[1500:]).shape
        (500, 2)
        """
        unmixing = self._unmixing()
        return unmixing.sources(self._samples(X), _breaks(breaks))

    def inverse_transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The channels that the sources `X` would give. What a filter took out stays out.

        >>> import numpy as np, unmix
        >>> x = np.random.default_rng(0).laplace(size=(2000, 2)) @ [[2, 1], [1, 1]]
        >>> ica = unmix.ICA().fit(x)
        >>> np.allclose(ica.inverse_transform(ica.transform(x)), x)
        True
        """
        return self._unmixing().remixed(as_samples(X))

    def clean(self, X: ArrayLike, remove: Iterable[int]) -> Any:
        """`X`, unfiltered, less the components to `remove`, which stand still at their means.

        A pandas DataFrame comes back as one, with its index and columns.

        >>> import numpy as np, unmix
        >>> x = np.random.default_rng(0).laplace(size=(2000, 2)) @ [[2, 1], [1, 1]]
        >>> ica = unmix.ICA().fit(x)
        >>> ica.transform(ica.clean(x, remove=[0])).std(axis=0).round(2).tolist()
        [0.0, 1.0]
        """
        components = [_index(k, "each of remove") for k in remove]
        unmixing = self._unmixing()
        cleaned = unmixing.cleaned(self._samples(X), components)
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(X, pandas.DataFrame):
            return pandas.DataFrame(cleaned, X.index, X.columns, copy=False)
        return cleaned

    @abstractmethod
    def _unmixing(
        self,
    ) -> _core.Unmixing | _core.ConvolutiveUnmixing | _core.PostNonlinearUnmixing:
        """The core's separation, from the fitted attributes."""

    def _shared_options(self, breaks: Rows, leave_out: Stretches) -> "_core._SharedOptions":
        if self.n_components is not None:
            check_scalar(self.n_components, "n_components", Integral, min_val=1)
        return {
            "components": self.n_components,
            "threads": thread_limit(self.n_jobs),
            "breaks": _breaks(breaks),
            "leave_out": [_stretch(start, stop) for start, stop in leave_out],
            "names": self._names(),
        }

    def _samples(self, X: ArrayLike, reset: bool = False) -> NDArray[Any]:
        # scikit-learn's checks take longer than a small job, and a plain array needs few or none.
        is_ready = False
        if type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype in _TYPES:
            is_as_wide = X.shape[1] == getattr(self, "n_features_in_", None)
            if is_as_wide and not reset and not self._names():
                return X
            is_ready = True
        samples: NDArray[Any] = validate_data(
            self, _unmasked(X), reset=reset, skip_check_array=is_ready, **_ARRAY
        )
        return samples

    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", []))

    @property
    def _n_features_out(self) -> int:
        return int(self.mixing_.shape[-1])


def as_samples(x: ArrayLike) -> NDArray[Any]:
    """An array that the core can read, of any width."""
    samples: NDArray[Any] = check_array(_unmasked(x), **_ARRAY)
    return samples


def thread_limit(n_jobs: int | None) -> int | None:
    """Not joblib's `effective_n_jobs`, which counts processes, and so warns inside a worker."""
    if n_jobs is None or check_scalar(n_jobs, "n_jobs", Integral) == -1:
        return None
    if n_jobs == 0:
        raise ValueError("n_jobs cannot be 0")
    return n_jobs if n_jobs > 0 else max(1, int(cpu_count()) + 1 + n_jobs)


def _unmasked(x: ArrayLike) -> ArrayLike:
    """scikit-learn would drop a mask, and pass on whatever lies under it."""
    return np.ma.asarray(x, dtype=float).filled(np.nan) if np.ma.is_masked(x) else x


def _index(value: int, name: str) -> int:
    # A mask of booleans would be taken for the numbers 0 and 1.
    if isinstance(value, bool):
        raise TypeError(f"{name} must be an instance of int, not bool")
    return int(check_scalar(value, name, Integral, min_val=0, max_val=sys.maxsize))


def _breaks(breaks: Rows) -> list[int]:
    return sorted({_index(row, "each of breaks") for row in breaks})


def _stretch(start: int, stop: int) -> tuple[int, int]:
    rows = _index(start, "a start in leave_out"), _index(stop, "a stop in leave_out")
    if stop < start:
        raise ValueError(f"leave_out holds {rows}, which stops before it starts")
    return rows
