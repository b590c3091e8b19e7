from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

__version__: str

class _Options(TypedDict):
    components: int | None
    start: NDArray[np.float64] | None
    high_pass: tuple[float, float] | None
    max_iterations: int
    threads: int | None
    breaks: list[int]
    names: list[str]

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

class Unmixing:
    def __init__(
        self,
        components: NDArray[np.float64],
        mixing: NDArray[np.float64],
        mean: NDArray[np.float64],
        high_pass: tuple[float, float] | None,
        threads: int | None,
    ) -> None: ...
    def sources(self, x: NDArray[Any]) -> NDArray[np.float64]: ...
    def remixed(self, sources: NDArray[Any]) -> NDArray[np.float64]: ...
    def cleaned(self, x: NDArray[Any], remove: list[int]) -> NDArray[np.float64]: ...
