"""The explorer in a browser, served by Voilà. A visitor's page can send widget messages, and nothing else."""

import errno
import ipaddress
import json
import logging
import os
import secrets
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat

from sim.execution.kernel import has_room_for_sockets, kernel_command
from sim.inputs import limits
from sim.kit.errors import InputError

NAME, LOOPBACK, USUAL_PORT = "boardsim", "127.0.0.1", 8866
SOCKET_NAME = 66  # characters, in "voila_XXXXXXXX/kernel-UUID-ipc-N"
IDLE_SECONDS = 120  # after which the kernel of a page that has gone without a word is ended
ONLY_FROM_HERE = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
# Voilà's own page, less the two icon style sheets that it asks a CDN for.
TEMPLATE = """{%- extends 'voila/templates/lab/index.html.j2' -%}
{% import "spinner.macro.html.j2" as spinner %}
{%- block notebook_css -%}
{{ resources.include_js("static/voila-style.js") }}{{ spinner.css() }}{{ super.super() }}
<style>body.jp-Notebook { padding: 0; } .jp-Cell, .jp-OutputArea-output { padding: 0 !important; }</style>
{%- endblock notebook_css -%}
"""


def serve(code: str, title: str, host: str | None, port: int | None, pages: int, ready: Callable[[str], None]) -> None:
    """Serve the widget that `code` displays, until interrupted. `ready` is given the address.

    With no `host` only this machine can connect. With one, a visitor needs the token in the address.
    So many `pages` may be open at once, each with a Python process of its own.
    """
    from traitlets.config import Config

    token, ip = secrets.token_urlsafe(24) if host else "", host or LOOPBACK
    port = _free_port(ip, port)
    with tempfile.TemporaryDirectory(prefix="boardsim-") as folder:
        notebook = _write_page(Path(folder), code, title)
        # Our kernel and template come first, and nobody's Jupyter settings loosen what follows.
        os.environ.update(JUPYTER_PATH=folder, JUPYTER_CONFIG_DIR=folder, JUPYTER_NO_CONFIG="1", IPYTHONDIR=folder)
        import tornado.ioloop

        from sim.explorer.doors import GuardedVoila

        settings: dict[str, Any] = {
            "allow_remote_access": bool(host),
            "headers": {"Content-Security-Policy": ONLY_FROM_HERE},
        }
        settings |= {"most_pages": pages, "websocket_max_message_size": limits.TABLE_BYTES}
        server = {"ip": ip, "port": port, "port_retries": 0, "token": token, "open_browser": False}
        page = {"template": NAME, "file_allowlist": [], "allow_template_override": "NO", "allow_theme_override": "NO"}
        config = {
            "GuardedVoila": server
            | {"tornado_settings": settings, "config_file_paths": [], "log_level": logging.CRITICAL},
            "VoilaConfiguration": page,
            "KernelManager": {"transport": "ipc"} if has_room_for_sockets(tempfile.gettempdir(), SOCKET_NAME) else {},
            "MappingKernelManager": {"cull_idle_timeout": IDLE_SECONDS, "cull_interval": 20, "cull_connected": False},
        }
        app: Any = GuardedVoila(config=Config(config))
        app.initialize([str(notebook)])
        logging.getLogger("tornado").setLevel(logging.CRITICAL)
        address = f"http://{_reachable(ip)}:{port}/" + (f"?token={token}" if token else "")
        tornado.ioloop.IOLoop.current().add_callback(ready, address)
        app.start()


def _write_page(folder: Path, code: str, title: str) -> Path:
    spec = {"display_name": NAME, "language": "python"}
    page = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    page.metadata.update(kernelspec=spec | {"name": NAME}, title=title)
    files = {
        f"kernels/{NAME}/kernel.json": json.dumps(spec | {"argv": kernel_command()}),
        f"voila/templates/{NAME}/conf.json": json.dumps({"base_template": "lab"}),
        f"voila/templates/{NAME}/index.html.j2": TEMPLATE,
        "page/explorer.ipynb": nbformat.writes(page),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "page" / "explorer.ipynb"


def _free_port(ip: str, wanted: int | None) -> int:
    """The port that was asked for; or else the usual one, and failing that any."""
    for port in [USUAL_PORT, 0] if wanted is None else [wanted]:
        try:
            with socket.create_server((ip, port), family=socket.AF_INET6 if ":" in ip else socket.AF_INET) as trial:
                return int(trial.getsockname()[1])
        except (OSError, OverflowError) as error:
            reason = "the port is in use" if getattr(error, "errno", 0) == errno.EADDRINUSE else str(error)
    raise InputError(f"Cannot listen on {ip}, port {wanted or USUAL_PORT}: {reason}. Choose another --host or --port.")


def _reachable(ip: str) -> str:
    """The name under which others reach an address that is listened on."""
    try:
        address = ipaddress.ip_address(ip)
    except ValueError:
        return ip
    return socket.gethostname() if address.is_unspecified else f"[{ip}]" if address.version == 6 else ip
