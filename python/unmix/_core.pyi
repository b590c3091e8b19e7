import os
from collections.abc import Callable
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from unmix._information.arguments import Floats

__version__: str

def run_command(arguments: list[str]) -> int: ...
def read(
    path: str | os.PathLike[str], channels: list[str] | None
) -> tuple[dict[str, Any], list[str]]: ...

class _Saved(TypedDict):
    temporal: bool
    components: NDArray[np.float64]
    mixing: NDArray[np.float64]
    mean: NDArray[np.float64]
    high_pass: tuple[float, float] | None
    rate: float | None
    channels: list[tuple[str, str, int]] | None
    fit: tuple[bool, int, int | None, list[float]] | None
    trust: tuple[list[tuple[str, float, str]], list[list[int]], bool] | None

def save(path: str | os.PathLike[str], saved: _Saved) -> None: ...
def load(path: str | os.PathLike[str]) -> _Saved | _SavedModel: ...

class _SharedOptions(TypedDict):
    components: int | None
    threads: int | None
    breaks: list[int]
    leave_out: list[tuple[int, int]]
    names: list[str]

class _Options(_SharedOptions):
    temporal: bool
    start: NDArray[np.float64] | None
    high_pass: tuple[float, float] | None
    max_iterations: int

class Fit:
    components: NDArray[np.float64]
    mixing: NDArray[np.float64]
    mean: NDArray[np.float64]
    variance_explained: NDArray[np.float64]
    converged: bool
    iterations: int
    rank: int | None
    notices: list[str]

def fit(x: NDArray[Any], options: _Options) -> Fit: ...
def extract(x: NDArray[Any], count: int) -> NDArray[np.float64]: ...

class Trust:
    components: list[tuple[str, float, str, bool]]
    groups: list[list[int]]
    dependence: NDArray[np.float64]
    delayed: bool
    warning: str | None

class Unmixing:
    def __init__(
        self,
        components: NDArray[np.float64],
        mixing: NDArray[np.float64],
        mean: NDArray[np.float64],
        high_pass: tuple[float, float] | None,
        threads: int | None,
    ) -> None: ...
    def sources(self, x: NDArray[Any], breaks: list[int]) -> NDArray[np.float64]: ...
    def trust(self, x: NDArray[Any], options: _Options) -> Trust: ...
    def remixed(self, sources: NDArray[Any]) -> NDArray[np.float64]: ...
    def cleaned(self, x: NDArray[Any], remove: list[int]) -> NDArray[np.float64]: ...

class _Facts(TypedDict):
    title: str
    channels: list[str]
    breaks: list[int]
    rate: float | None
    audio: bool
    temporal: bool
    variance_explained: list[float]
    rank: int | None
    converged: bool
    iterations: int
    notes: list[str]

def report(
    x: NDArray[Any], unmixing: Unmixing, trust: Trust, facts: _Facts, path: str | os.PathLike[str]
) -> None: ...

_Curves: TypeAlias = tuple[list[list[float]], list[list[tuple[float, float, bool]]], list[float]]
_Method: TypeAlias = str | Callable[[Floats], Floats]

class Mixture:
    def __init__(self, weights: Floats, means: Floats, stds: Floats) -> None: ...
    @staticmethod
    def fit(x: Floats, order: int | None) -> Mixture: ...
    @staticmethod
    def linear_combination(terms: list[tuple[float, Mixture]]) -> Mixture: ...
    def parameters(self) -> list[list[float]]: ...
    def joint(self) -> JointMixture: ...
    def separable_entropy(self) -> float: ...
    def separable_error(self) -> float: ...
    def is_separable(self) -> bool: ...

class JointMixture:
    def __init__(self, weights: Floats, means: Floats, spreads: Floats) -> None: ...
    @staticmethod
    def fit(x: Floats, order: int | None) -> JointMixture: ...
    @staticmethod
    def independent(sources: list[Mixture]) -> JointMixture: ...
    @staticmethod
    def rotated(a: Mixture, b: Mixture, angle: float) -> JointMixture: ...
    def transformed(self, matrix: Floats) -> JointMixture: ...
    def marginals(self) -> list[Mixture]: ...
    def parameters(self) -> tuple[Floats, Floats, Floats]: ...
    def density(self, x: Floats) -> Floats: ...
    def log_density(self, x: Floats) -> Floats: ...
    def joint_score(self, x: Floats) -> Floats: ...
    def marginal_score(self, x: Floats) -> Floats: ...
    def score_difference(self, x: Floats) -> Floats: ...
    def sample(self, count: int, seed: int) -> Floats: ...
    def entropy(self) -> float: ...
    def mutual_information(self) -> float: ...
    def score_difference_energy(self) -> float: ...
    def predicted_kernel_energy(self, samples: int) -> float: ...

def entropy(x: Floats) -> float: ...
def score(x: Floats) -> Floats: ...
def mutual_information(x: Floats, y: Floats) -> float: ...
def total_correlation(x: Floats) -> float: ...
def pairwise_mutual_information(x: Floats) -> Floats: ...
def exact_landscape(a: Mixture, b: Mixture) -> _Curves: ...
def estimated_landscape(a: Floats, b: Floats) -> _Curves: ...
def score_difference(x: Floats, method: str) -> Floats: ...
def descend(x: Floats, method: _Method, algorithm: str) -> Floats: ...
def descend_exactly(law: JointMixture, algorithm: str) -> Floats: ...
def compare_estimator(
    method: _Method,
    sources: tuple[Mixture, Mixture] | None,
    angles: Floats | None,
    samples: int,
    draws: int,
    seed: int,
) -> list[list[float]]: ...

class _SavedFacts(TypedDict):
    rate: float | None
    channels: list[tuple[str, str, int]] | None
    fit: tuple[bool, int, int | None, list[float]] | None

class _SavedModel(_SavedFacts):
    unmixing: ConvolutiveUnmixing | PostNonlinearUnmixing

class _ModelFacts(TypedDict):
    title: str
    channels: list[str]
    breaks: list[int]
    fitted_rows: list[tuple[int, int]]
    variance_explained: list[float]
    dependence: NDArray[np.float64]
    notes: list[str]

def save_model(path: str | os.PathLike[str], saved: _SavedModel) -> None: ...
def report_model(
    x: NDArray[Any],
    unmixing: ConvolutiveUnmixing | PostNonlinearUnmixing,
    facts: _ModelFacts,
    path: str | os.PathLike[str],
) -> None: ...

class ConvolutiveFit:
    unmixing: ConvolutiveUnmixing
    variance_explained: NDArray[np.float64]
    dependence: NDArray[np.float64]
    iterations: int
    fitted_rows: list[tuple[int, int]]
    notices: list[str]

def fit_convolutive(x: NDArray[Any], rate: float, options: _SharedOptions) -> ConvolutiveFit: ...

class ConvolutiveUnmixing:
    def __init__(
        self,
        components: NDArray[np.complex128],
        mixing: NDArray[np.complex128],
        mean: NDArray[np.float64],
        reference: int,
        rate: float,
        threads: int | None,
    ) -> None: ...
    def parts(
        self,
    ) -> tuple[NDArray[np.complex128], NDArray[np.complex128], NDArray[np.float64], int, float]: ...
    def remixed(self, sources: NDArray[Any]) -> NDArray[np.float64]: ...
    def sources(self, x: NDArray[Any], breaks: list[int]) -> NDArray[np.float64]: ...
    def cleaned(self, x: NDArray[Any], remove: list[int]) -> NDArray[np.float64]: ...

class PostNonlinearFit:
    unmixing: PostNonlinearUnmixing
    dependence: NDArray[np.float64]
    variance_explained: NDArray[np.float64]
    converged: bool
    iterations: int
    fitted_rows: list[tuple[int, int]]
    notices: list[str]

def fit_post_nonlinear(x: NDArray[Any], options: _SharedOptions) -> PostNonlinearFit: ...

class PostNonlinearUnmixing:
    def __init__(
        self,
        curves: list[NDArray[np.float64]],
        components: NDArray[np.float64],
        mixing: NDArray[np.float64],
        mean: NDArray[np.float64],
        threads: int | None,
    ) -> None: ...
    def parts(
        self,
    ) -> tuple[
        list[NDArray[np.float64]], NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]
    ]: ...
    def is_distorted(self) -> bool: ...
    def corrected(self, x: NDArray[Any]) -> NDArray[np.float64]: ...
    def sources(self, x: NDArray[Any], breaks: list[int]) -> NDArray[np.float64]: ...
    def remixed(self, sources: NDArray[Any]) -> NDArray[np.float64]: ...
    def cleaned(self, x: NDArray[Any], remove: list[int]) -> NDArray[np.float64]: ...
