"""From an executed notebook to the HTML of a chapter, and to the findings and tables in it."""

import base64
import collections
import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import mistune
import pandas as pd

from sim.analysis.diagnose.sections import DIAGNOSIS_TYPE
from sim.kit.finding import FINDING_TYPE
from sim.reporting.definition import tags
from sim.reporting.pictures import PHONE_TYPE
from sim.results.storage import write_csv

WIDGET_VIEW, WIDGET_STATE = (f"application/vnd.jupyter.widget-{part}+json" for part in ("view", "state"))
HIDDEN, FOLDED, FINDING = "notebook-only", "folded", "finding"
WORDS_IN_A_NAME = 12  # of a question, for the file that answers it

_markdown = mistune.create_markdown(
    renderer=mistune.HTMLRenderer(escape=True, allow_harmful_protocols=["data:image/"]),
    plugins=["table", "strikethrough"],
)


@dataclass
class Body:
    """`shown` and `folded` are the HTML of the sections in view, and of those that open on a click.

    `intro` is the text under the notebook's title, which opens the chapter.
    """

    intro: str = ""
    shown: list[str] = field(default_factory=list)
    folded: list[str] = field(default_factory=list)
    findings: list[dict[str, str]] = field(default_factory=list)
    diagnosis: dict[str, Any] | None = None


def download(content: bytes, name: str, words: str) -> str:
    """A link that carries its file, and so still works once the page has been mailed."""
    kind = {".csv": "text/csv", ".zip": "application/zip"}.get(Path(name).suffix, "text/plain")
    address = f"data:{kind};base64,{base64.b64encode(content).decode()}"
    return f'<a download="{html.escape(name)}" href="{address}">{html.escape(words)}</a>'


def chapter_body(notebook: Any, slug: str, folder: Path) -> Body:
    """Code is left out. Each finding's table is written to the chapter's folder, and linked."""
    body, question, anchor, tables = Body(), "", slug, 0
    widgets = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
    parts, names = body.shown, collections.Counter[str]()
    for index, cell in enumerate(notebook.cells):
        if HIDDEN in tags(cell):
            continue
        if cell.cell_type == "markdown":
            # The page gives the chapter its title, and its headings sit one level down.
            text = re.sub(r"\A\s*# .*", "", cell.source)
            if headings := re.findall(r"^#+ (.*)", text, re.M):
                question, anchor = headings[-1].replace("`", ""), f"{slug}--{index}"
                parts += ["</details>"] if parts is body.folded else []
                parts = body.folded if FOLDED in tags(cell) else body.shown
            if headings and parts is body.folded:
                parts.append(f"<details><summary>{html.escape(headings[0].replace('`', ''))}</summary>")
                text = re.sub(r"^#+ .*", "", text, count=1, flags=re.M)
            lowered = re.sub(r"<(/?)h([1-5])>", lambda tag: f"<{tag[1]}h{int(tag[2]) + 1}>", str(_markdown(text)))
            if index == 0 and not headings:
                body.intro = lowered
            else:
                parts.append(f'<div id="{slug}--{index}">{lowered}</div>')
        for output in _with_widgets_opened(cell.get("outputs", []), widgets):
            parts.append(_with_phone_picture(_as_html(output, question), output.get("data", {}).get(PHONE_TYPE)))
            body.diagnosis = body.diagnosis or output.get("data", {}).get(DIAGNOSIS_TYPE)
            if finding := output.get("data", {}).get(FINDING_TYPE):
                tables, question = tables + 1, finding.get("heading", question)
                split, file = json.loads(finding["table"]), folder / f"table-{tables}.csv"
                write_csv(pd.DataFrame(split["data"], columns=split["columns"]), file)
                name = "-".join([slug, *(re.findall(r"[^\W_]+", question.lower())[:WORDS_IN_A_NAME] or [file.stem])])
                names[name] += 1
                name += f"-{names[name]}" if names[name] > 1 else ""
                link = download(file.read_bytes(), f"{name}.csv", "These figures as CSV")
                parts.append(f'<p class="data">{link}</p>')
                if FINDING in tags(cell):
                    body.findings.append({"question": question, "answer": finding["sentence"], "anchor": anchor})
    parts += ["</details>"] if parts is body.folded else []
    return body


def _with_widgets_opened(outputs: Any, widgets: Any) -> Iterator[Any]:
    """Each output, and in place of a widget that has no other form, whatever it shows."""
    for output in outputs:
        data = output.get("data", {})
        if WIDGET_VIEW in data and set(data) <= {WIDGET_VIEW, "text/plain"}:
            yield from _shown_by(data[WIDGET_VIEW]["model_id"], widgets)
        else:
            yield output


def _shown_by(model: str, widgets: Any) -> Iterator[Any]:
    widget = widgets.get(model.removeprefix("IPY_MODEL_"), {})
    state = widget.get("state", {})
    yield from _with_widgets_opened(state.get("outputs", []), widgets)
    for child in state.get("children", []):
        yield from _shown_by(child, widgets)
    if widget.get("model_name") == "HTMLModel":
        yield {"data": {"text/html": state.get("value", "")}}
    for buffer in widget.get("buffers", [])[:1] if widget.get("model_name") == "ImageModel" else ():
        yield {"data": {f"image/{state.get('format', 'png')}": buffer["data"]}}


def _with_phone_picture(part: str, picture: str | None) -> str:
    if not picture:
        return part
    source = f'<source media="screen and (max-width: 600px)" srcset="data:image/png;base64,{picture.strip()}">'
    return re.sub(r"<img [^>]*>", lambda img: f"<picture>{source}{img[0]}</picture>", part, count=1)


def _as_html(output: Any, question: str) -> str:
    data = output.get("data", {})
    alt = html.escape(f"Chart: {question or data.get('text/plain', 'figure')}")
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    for kind in ("image/png", "image/jpeg", "image/gif", "image/svg+xml"):
        if kind in data:
            encoded = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind].strip()
            return f'<div class="output plain"><img alt="{alt}" src="data:{kind};base64,{encoded}"></div>'
    if "text/markdown" in data:
        return str(_markdown(data["text/markdown"]))
    text = output.get("text", "") if output.get("name") == "stdout" else data.get("text/plain", "")
    # A cell that ends in a plot also shows the repr of its axes.
    return f"<pre>{html.escape(text)}</pre>" if text and not text.startswith("<Axes") else ""
