"""A second picture of each chart, laid out for a phone. Scaling the first one down would leave its text unreadable."""

import base64
import pickle
import re
import textwrap
from typing import Any

from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, MaxNLocator

from sim.analysis.diagnose import Diagnosis
from sim.kit.finding import Finding, picture_of
from sim.kit.glyphs import find_fonts
from sim.reporting.pictures import PHONE_TYPE

WIDTH, DPI = 4.0, 180  # inches, which a phone shows at about 90 pixels each
SMALLEST = 8.0  # points
LETTERS_ACROSS, LETTERS_IN_A_TICK = 46, 17


def show_charts_at_both_widths() -> None:
    """In this kernel, each finding and each simple figure comes with a picture for narrow screens."""
    from IPython.core.getipython import get_ipython

    if (shell := get_ipython()) and shell.display_formatter:
        shell.display_formatter.mimebundle_formatter.for_type(Finding, finding_bundle)
        shell.display_formatter.mimebundle_formatter.for_type(Diagnosis, Diagnosis._repr_mimebundle_)  # it has no chart
        shell.display_formatter.mimebundle_formatter.for_type(Figure, _figure_bundle)


def finding_bundle(finding: Finding) -> dict[str, Any]:
    figure, remark = finding._figure()
    return finding._bundle(figure, remark) | _narrow_bundle(figure)


def _figure_bundle(figure: Figure) -> dict[str, Any]:
    """The notebook may go on to use its figure, so a copy is laid out anew."""
    try:
        twin = pickle.loads(pickle.dumps(figure)) if len(figure.axes) == 1 and not figure.legends else None
    except (pickle.PicklingError, AttributeError, TypeError):
        twin = None
    if twin is None:
        return {}
    pyplot.close(twin)
    twin.set_layout_engine("constrained")
    return _narrow_bundle(twin)


def _narrow_bundle(figure: Figure) -> dict[str, Any]:
    narrow(figure)
    return {PHONE_TYPE: base64.b64encode(picture_of(figure, dpi=DPI)).decode()}


def _wrapped(text: str, width: int) -> str:
    return "\n".join(textwrap.fill(line, width, break_long_words=False) for line in text.split("\n"))


def narrow(figure: Figure) -> None:
    """Wrap long labels, move legends and colour bars below, and keep every letter at a size that can be read."""
    width, height = figure.get_size_inches()
    ax, *others = figure.axes
    if ax.get_aspect() != "auto":
        height = min(height, 0.8 + height * WIDTH / width * 1.3)
    if isinstance(ax.yaxis.get_major_locator(), FixedLocator):
        labels = [_wrapped(label.get_text(), LETTERS_IN_A_TICK) for label in ax.get_yticklabels()]
        ax.set_yticks(ax.get_yticks(), labels)
        height = max(height, 1 + 0.17 * len(labels) * max((1 + label.count("\n") for label in labels), default=1))
    if isinstance(ax.xaxis.get_major_locator(), FixedLocator):
        ticks, labels = ax.get_xticks(), [label.get_text() for label in ax.get_xticklabels()]
        limits, crowded = ax.get_xlim(), sum(map(len, labels)) + len(labels) > LETTERS_ACROSS - LETTERS_IN_A_TICK
        if crowded and all(re.fullmatch(r"[-−\d.,%]*", label) for label in labels) and not ax.images:
            ax.set_xticks(ticks[::2], labels[::2])
        elif crowded:
            ax.set_xticks(ticks, labels, rotation=40, ha="right", rotation_mode="anchor")
            height += 0.4
        ax.set_xlim(limits)
    elif isinstance(locator := ax.xaxis.get_major_locator(), MaxNLocator):
        locator.set_params(nbins=4)
    ax.set_xlabel(_wrapped(ax.get_xlabel(), LETTERS_ACROSS - LETTERS_IN_A_TICK))
    ax.set_ylabel(_wrapped(ax.get_ylabel(), round(11 * height)))
    ax.set_title(_wrapped(ax.get_title(), LETTERS_ACROSS - LETTERS_IN_A_TICK))
    height += 0.17 * ax.get_xlabel().count("\n")
    if legend := ax.get_legend():
        names = [_wrapped(" ".join(text.get_text().split()), LETTERS_ACROSS - 6) for text in legend.get_texts()]
        columns = max(1, min(3, LETTERS_ACROSS // (7 + max(map(len, names), default=0))))
        handles, title = [handle for handle in legend.legend_handles if handle], legend.get_title().get_text()
        legend.remove()
        figure.legend(handles, names, title=title or None, loc="outside lower center", ncols=columns, frameon=False)
        height += 0.24 * (-(-len(names) // columns) + bool(title) + "".join(names).count("\n"))
    for image in (*ax.images, *ax.collections):
        if not (bar := image.colorbar) or not others:
            continue
        label, formatter = bar.ax.get_ylabel(), bar.formatter
        bar.remove()
        figure.colorbar(image, ax=ax, location="bottom", label=_wrapped(label, LETTERS_ACROSS - 8), format=formatter)
        height += 0.7
    for text in figure.findobj(Text):
        text.set_fontsize(max(SMALLEST, float(text.get_fontsize())))
    figure.set_size_inches(WIDTH, height)
    find_fonts(ax)
