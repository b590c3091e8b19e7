"""What the estimators of these models share."""

import os
from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from unmix import _core
from unmix._ica import ICA, thread_limit


class Separator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    n_jobs: int | None
    mixing_: NDArray[Any]
    # The file that it came from. Units and positions have no attribute, and must not get lost.
    _loaded: "_core._SavedFacts | None" = None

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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the command line's `model.json`. A file at `path` is replaced in one step."""
        unmixing = self._unmixing()
        facts: _core._SavedFacts = self._loaded or {
            "rate": None,
            "channels": [(name, "", c) for c, name in enumerate(self._names())] or None,
            "fit": self._summary(),
        }
        _core.save_model(path, {**facts, "unmixing": unmixing})

    def report(
        self, X: ArrayLike, path: str | os.PathLike[str], channels: Iterable[str] | None = None
    ) -> None:
        """Write the sources of the fitted data `X`, and their dependence, to one HTML file.

        `channels` are the channels' names. A file at `path` is replaced in one step.
        """
        check_is_fitted(self, "dependence_", msg="a report needs this %(name)s to be fitted here")
        x = self._samples(X)
        given = (self._names() or range(x.shape[1])) if channels is None else channels
        facts: _core._ModelFacts = {
            "title": f"{type(self).__name__} of {x.shape[1]} channels",
            "channels": [str(name) for name in given],
            "variance_explained": self.explained_variance_ratio_.tolist(),
            "dependence": self.dependence_,
            "notes": self.notices_,
        }
        _core.report_model(x, self._unmixing(), facts, path)

    def _record(self, fit: _core.ConvolutiveFit | _core.PostNonlinearFit) -> None:
        self.explained_variance_ratio_, self.dependence_ = fit.variance_explained, fit.dependence
        self.n_iter_, self.notices_, self._loaded = fit.iterations, fit.notices, None

    def _summary(self) -> tuple[bool, int, int | None, list[float]] | None:
        return None

    @abstractmethod
    def _unmixing(self) -> _core.ConvolutiveUnmixing | _core.PostNonlinearUnmixing: ...

    def _options(self) -> "_core._ModelOptions":
        return {"threads": thread_limit(self.n_jobs), "names": self._names()}

    @property
    def _n_features_out(self) -> int:
        return int(self.mixing_.shape[-1])
