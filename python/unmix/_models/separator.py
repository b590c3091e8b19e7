"""What the estimators of these models share."""

import os
from abc import abstractmethod
from collections.abc import Iterable

from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from unmix import _core
from unmix._estimator import Estimator, Rows


class Separator(Estimator):
    """An estimator whose components get no verdicts, but only the dependence that remains."""

    # The file that it came from. Units and positions have no attribute, and must not get lost.
    _loaded: "_core._SavedFacts | None" = None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the command line's `model.json`. A file at `path` is replaced in one step.

        >>> import numpy as np, tempfile, unmix
        >>> x = np.tanh(np.random.default_rng(0).uniform(-1, 1, (2000, 2)) @ [[2, 1], [-1, 2]])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     unmix.PostNonlinearICA().fit(x).save(f"{folder}/model.json")
        ...     unmix.load(f"{folder}/model.json").distorted_
        True
        """
        unmixing = self._unmixing()
        facts: _core._SavedFacts = self._loaded or {
            "rate": None,
            "channels": [(name, "", c) for c, name in enumerate(self._names())] or None,
            "fit": self._summary(),
        }
        _core.save_model(path, {**facts, "unmixing": unmixing})

    def report(
        self,
        X: ArrayLike,
        path: str | os.PathLike[str],
        channels: Iterable[str] | None = None,
        *,
        breaks: Rows = (),
    ) -> None:
        """Write the sources of the fitted data `X`, and their dependence, to one HTML file.

        `channels` are the channels' names, and `breaks` what was passed to `fit`. Only the rows
        that were fitted are shown. A file at `path` is replaced in one step.

        >>> import numpy as np, os, tempfile, unmix
        >>> x = np.tanh(np.random.default_rng(0).uniform(-1, 1, (2000, 2)) @ [[2, 1], [-1, 2]])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     unmix.PostNonlinearICA().fit(x).report(x, f"{folder}/report.html", ["pH", "Na"])
        ...     os.listdir(folder)
        ['report.html']
        """
        check_is_fitted(self, "dependence_", msg="a report needs this %(name)s to be fitted here")
        x = self._samples(X)
        given = (self._names() or range(x.shape[1])) if channels is None else channels
        facts: _core._ModelFacts = {
            "title": f"{type(self).__name__} of {x.shape[1]} channels",
            "channels": [str(name) for name in given],
            "breaks": self._shared_options(breaks, ())["breaks"],
            "fitted_rows": self._fitted_rows,
            "variance_explained": self.explained_variance_ratio_.tolist(),
            "dependence": self.dependence_,
            "notes": self.notices_,
        }
        _core.report_model(x, self._unmixing(), facts, path)

    def _record(self, fit: _core.ConvolutiveFit | _core.PostNonlinearFit) -> None:
        self.explained_variance_ratio_, self.dependence_ = fit.variance_explained, fit.dependence
        self.n_iter_, self.notices_, self._loaded = fit.iterations, fit.notices, None
        self._fitted_rows = fit.fitted_rows

    def _summary(self) -> tuple[bool, int, int | None, list[float]] | None:
        return None

    @abstractmethod
    def _unmixing(self) -> _core.ConvolutiveUnmixing | _core.PostNonlinearUnmixing: ...
