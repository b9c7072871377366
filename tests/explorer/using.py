"""Using the workbench without a browser, by the messages that its page sends."""

import html
import re
from unittest import mock

from sim.cli import starter as starting
from sim.explorer.explorer import TABS


def starter(tmp_path):
    """The folder that `boardsim new duel` writes."""
    starting.write(tmp_path / "duel", starting.starter("duel", None).files)
    return tmp_path / "duel"


def opened(explorer, title):
    explorer._tabs.selected_index = place = TABS.index(title)
    tab = (explorer._sheets, explorer._stepping, explorer._playing)[place - 1]
    tab.wait()
    return tab


def use(tab, action, **data):
    """Use something that is on the page, and wait for what that starts."""
    assert f'data-do="{action}"' in tab.panel.html or action == "paste"
    tab.panel.receive({"do": action, **data})
    tab.wait()


def upload(sheets, name, content):
    sheets.panel.receive({"do": "upload", "name": name, "at": 0, "last": True}, [content])


def downloaded(panel, folder):
    with mock.patch.object(panel, "offer") as offer:
        panel.receive({"do": "download"})
    name, content = offer.call_args.args
    (folder / name).write_bytes(content)
    return folder / name


def text_of(tab):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", tab.panel.html)).split())
