"""The two widgets of our own. Python writes the HTML and does the work; the scripts only carry messages."""

import base64
import functools
import importlib.resources
import threading
from collections.abc import Callable, Mapping
from typing import Any

import anywidget
import jinja2
import traitlets

from sim.inputs import limits
from sim.kit.phrases import capital, counted

OLD = "boardsim-old"
"""The class of whatever answers an earlier setting."""

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "page"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    zip=zip, capital=capital, counted=counted, png=lambda picture: base64.b64encode(picture).decode()
)


@functools.cache
def page_file(name: str) -> str:
    return (importlib.resources.files(__package__) / "page" / name).read_text(encoding="utf-8")


def rendered(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)


class Panel(anywidget.AnyWidget):
    """Some HTML. Using an element that has `data-do="name"` calls `actions[name]`, under the lock.

    The element's other `data-` attributes are the arguments, with `value` for an input and `content` for a file.
    """

    _esm = page_file("panel.js")
    html = traitlets.Unicode().tag(sync=True)
    most_bytes = traitlets.Int(limits.TABLE_BYTES).tag(sync=True)

    def __init__(self, lock: threading.RLock, actions: Mapping[str, Callable[..., None]]) -> None:
        super().__init__()
        self._bench_lock, self._actions, self._received = lock, actions, bytearray()
        self.on_msg(lambda _, message, buffers: self.receive(message, buffers))

    def receive(self, message: Mapping[str, Any], buffers: Any = ()) -> None:
        arguments = dict(message)
        if "at" in arguments:  # a file comes in parts, since Jupyter's server drops a connection over a long message
            del self._received[int(arguments.pop("at")) :]
            self._received += b"".join(buffers)[: limits.TABLE_BYTES + 1 - len(self._received)]
            if not arguments.pop("last"):
                return
            arguments["content"], self._received = bytes(self._received), bytearray()
        with self._bench_lock:
            self._actions[arguments.pop("do")](**arguments)

    def offer(self, name: str, content: bytes) -> None:
        """Have the browser save a file."""
        self.send({"download": name}, [content])


class Line(anywidget.AnyWidget):
    """Says so on the page when Python does not answer, and keeps `memory` in the browser's tab under `key`."""

    _esm, _css = page_file("line.js"), page_file("style.css")
    key = traitlets.Unicode().tag(sync=True)
    memory = traitlets.Unicode().tag(sync=True)

    def __init__(self, key: str, recall: Callable[[str], None]) -> None:
        super().__init__(key=key)
        self.on_msg(lambda _, message, __: recall(message["recall"]) if "recall" in message else self.send({}))
