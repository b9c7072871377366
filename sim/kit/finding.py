"""An answer to one question: a sentence, a table and a chart."""

from __future__ import annotations

import base64
import html
import io
import pickle
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FINDING_TYPE = "application/vnd.boardsim.finding+json"
SIZE = (7.5, 3.6)


class Finding:
    """`str()` is the sentence and `.table` the figures behind it. Jupyter shows the sentence and the chart.

    `detail` is the small print: what a metric means, or a caution about the method.
    """

    def __init__(
        self,
        sentence: str,
        table: pd.DataFrame,
        draw: Callable[[Axes], object],
        *,
        size: tuple[float, float] = SIZE,
        detail: str = "",
    ) -> None:
        self._sentence, self._draw, self._size = sentence, draw, size
        self.table, self.detail = table, detail

    def __str__(self) -> str:
        return self._sentence

    __repr__ = __str__

    def __getstate__(self) -> dict[str, Any]:
        import cloudpickle

        # The chart is usually a closure, which plain pickle refuses.
        return {**vars(self), "_draw": cloudpickle.dumps(self._draw)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _draw=pickle.loads(state["_draw"]))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the chart on the given axes or on a new figure, and return the axes."""
        from sim.kit import charts, glyphs

        ax = charts.axes(ax, self._size)
        self._draw(ax)
        if not glyphs.find_fonts(ax):
            warnings.warn(glyphs.NO_FONT, stacklevel=2)
        return ax

    def _figure(self) -> tuple[Figure, str]:
        """The chart on a bare figure, which needs no display and no pyplot backend; and any remark on it."""
        from matplotlib.figure import Figure

        from sim.kit import charts, glyphs

        figure = Figure(figsize=self._size, layout="constrained")
        self._draw(ax := charts.axes(figure.add_subplot(), self._size))
        return figure, "" if glyphs.find_fonts(ax) else glyphs.NO_FONT

    def _png(self) -> bytes:
        return self._picture("png")

    def _picture(self, kind: str) -> bytes:
        figure, remark = self._figure()
        if remark:
            print(remark, file=sys.stderr)
        return picture_of(figure, kind)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self._bundle(*self._figure())

    def _image(self, figure: Figure) -> str:
        return (
            f'<img alt="Chart: {html.escape(self._sentence)}" width="{round(self._size[0] * 100)}" '
            f'style="max-width:100%" src="data:image/png;base64,{base64.b64encode(picture_of(figure)).decode()}">'
        )

    def _page(self, figure: Figure, remark: str) -> str:
        sentence, detail = html.escape(self._sentence), html.escape(f"{self.detail} {remark}".strip())
        return (
            f'<div class="finding tex2jax_ignore mathjax_ignore"><p class="answer"><b>{sentence}</b></p>'
            + self._image(figure)
            + (f'<p class="detail"><small>{detail}</small></p>' if detail else "")
            + "</div>"
        )

    def _bundle(self, figure: Figure, remark: str) -> dict[str, Any]:
        table = self.table.reset_index(drop=not any(self.table.index.names))
        data = {
            "sentence": self._sentence,
            "detail": self.detail,
            "table": table.to_json(orient="split", index=False),
        }
        return {"text/plain": self._sentence, "text/html": self._page(figure, remark), FINDING_TYPE: data}


def picture_of(figure: Figure, kind: str = "png", dpi: int = 150, *, cropped: bool = False) -> bytes:
    from sim.kit import glyphs

    picture = io.BytesIO()
    with glyphs.no_warning_for_each_letter():
        figure.savefig(picture, format=kind, dpi=dpi, facecolor="white", bbox_inches="tight" if cropped else None)
    return picture.getvalue()


class Played(Protocol):
    """What a game's study may ask of a result."""

    @property
    def games(self) -> pd.DataFrame:
        """One row for each game."""

    @property
    def dials(self) -> Mapping[str, Any]:
        """The value of every dial."""

    @property
    def policy(self) -> Any:
        """The policy, as `rerun(policy=...)` takes it."""

    @property
    def seats(self) -> pd.DataFrame:
        """One row for each game and seat."""

    def summary(self, by: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Each metric's estimate and interval."""

    def events(self, games: int = ...) -> pd.DataFrame:
        """The events of the first so many games."""

    def rerun(self, games: int | None = None, **changes: Any) -> Played:
        """The same deals with other dials or another policy."""

    def analyse(self, analysis: str, *arguments: Any, **options: Any) -> Any:
        """What one of boardsim's analyses finds in this scenario, as in `analyse("luck", metric="score")`."""
