"""The verdicts on a separation."""

from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import NDArray

from unmix import _core


@dataclass(frozen=True, eq=False, repr=False)
class Trust:
    """How far each component can be trusted. It prints as a table, in Jupyter too.

    Attributes
    ----------
    verdict : list of str
        "reliable", "dependent" or "unreliable", for each component.
    leak : array of shape (n_components,)
        The estimated share of each component's power that belongs to other sources.
    reason : list of str
        One plain sentence for each component.
    model : list of str
        What describes each component: "density", or "spectrogram" under `TemporalICA`.
    groups : list of list of int
        Components that can only be trusted together.
    dependence : array of shape (n_components, n_components)
        The mutual information that remains between each pair, in nats.
    delayed : bool
        Whether the channels hold delayed copies, which one matrix cannot separate.
    warning : str or None
        A sentence on the model as a whole, if it does not suit the recording.

    Examples
    --------
    >>> x = np.random.default_rng(0).laplace(size=(5000, 2)) @ [[2, 1], [0.5, 1]]
    >>> trust = unmix.ICA().fit(x).trust(x)
    >>> trust.verdict, trust.groups
    (['reliable', 'reliable'], [])
    """

    verdict: list[str]
    leak: NDArray[np.float64]
    reason: list[str]
    model: list[str]
    groups: list[list[int]]
    dependence: NDArray[np.float64]
    delayed: bool
    warning: str | None

    @classmethod
    def from_core(cls, trust: _core.Trust) -> "Trust":
        verdicts, leaks, reasons, timed = zip(*trust.components, strict=True)
        return cls(
            verdict=list(verdicts),
            leak=np.array(leaks),
            reason=list(reasons),
            model=["spectrogram" if is_timed else "density" for is_timed in timed],
            groups=trust.groups,
            dependence=trust.dependence,
            delayed=trust.delayed,
            warning=trust.warning,
        )

    def __repr__(self) -> str:
        lines = ["{:>9}  {:10}  {:>7}  {}".format(*row) for row in self._rows()]
        return "\n".join([*lines, self.warning] if self.warning else lines)

    def _repr_html_(self) -> str:
        def line(row: tuple[str, ...], tag: str) -> str:
            cells = (f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in row)
            return f"<tr>{''.join(cells)}</tr>"

        header, *rows = self._rows()
        caption = f"<caption>{escape(self.warning)}</caption>" if self.warning else ""
        body = "".join(line(row, "td") for row in rows)
        return f"<table>{caption}<thead>{line(header, 'th')}</thead><tbody>{body}</tbody></table>"

    def _rows(self) -> list[tuple[str, ...]]:
        components = enumerate(zip(self.verdict, self.leak, self.reason, strict=True))
        rows = [(str(k), verdict, f"{leak:.2%}", why) for k, (verdict, leak, why) in components]
        return [("component", "verdict", "leak", "reason"), *rows]
