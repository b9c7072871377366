"""`boardsim explore`, on this machine's loopback address, in a real browser."""

import contextlib
import json
import subprocess
import urllib.error
import urllib.request
import zipfile

import pytest

from tests.browser import browser_page
from tests.engines.python.toys import PYTHON_PIG
from tests.support import COMMAND

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("echo")]

TILES = "name,stars,copies\ncoin,{},9\n"
# It waits for as long as the file "hold" exists.
POLICY = """
import os, time
def patient(view, legal, rng):
    while os.path.exists("hold"):
        time.sleep(0.05)
    return legal[0]
"""
SEND = """async ([kind, content]) => {
    const id = JSON.parse(document.getElementById("jupyter-config-data").textContent).kernelId;
    const socket = new WebSocket(`ws://${location.host}/api/kernels/${id}/channels?session_id=visitor`);
    await new Promise(opened => socket.onopen = opened);
    const send = (msg_type, content) => socket.send(JSON.stringify({
        channel: "shell", content, metadata: {}, parent_header: {},
        header: {msg_id: msg_type, msg_type, session: "visitor", username: "", version: "5.3"}}));
    send(kind, content);
    send("kernel_info_request", {});  // a kernel answers in order, so by its reply the first has had its turn
    await new Promise(done => socket.onmessage = m => String(m.data).includes("kernel_info_reply") && done());
}"""


@contextlib.contextmanager
def served(folder, *arguments):
    command = [COMMAND, "explore", *arguments, "--no-browser", "--port", "0", "--games", "60", "--jobs", "1"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def test_a_long_temporary_folder_as_on_a_mac_still_serves(tmp_path, monkeypatch):
    (folder := tmp_path / ("t" * 48)).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    with served(tmp_path, PYTHON_PIG) as address:
        assert "kernelId" in fetched(address)


def fetched(address, **headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    try:
        return opener.open(urllib.request.Request(address, headers=headers)).read().decode()
    except urllib.error.HTTPError as error:
        return f"refused with {error.code}"


def test_a_visitor_moves_dials_uploads_and_sees_saved_sheets_but_runs_and_reads_nothing(tmp_path):
    (tmp_path / "t.csv").write_text(TILES.format(1))
    (tmp_path / "mine.py").write_text(POLICY)
    (tmp_path / "s.toml").write_text('game = "echo"\npolicy = "mine.py:patient"\n[set]\ntreasures = "t.csv"')
    with served(tmp_path, "s.toml", "--metric", "score") as address, browser_page(1280, 720) as (page, requests):
        assert address.startswith("http://127.0.0.1:")
        page.goto(address, wait_until="commit")
        current = page.locator(".widget-html:not(.boardsim-old) p > b")
        current.filter(has_text="The score averages").wait_for()
        chart = page.locator("img.widget-image:not(.boardsim-old)").first
        assert max(box["y"] + box["height"] for box in (current.bounding_box(), chart.bounding_box())) < 720

        (tmp_path / "hold").touch()
        page.get_by_label("Night").first.select_option("stormy")
        page.locator(".boardsim-old p > b").wait_for()
        (tmp_path / "hold").unlink()
        current.filter(has_text="at the start").wait_for()

        (tmp_path / "t.csv").write_text(TILES.format("many"))
        page.get_by_text('row 2, column "stars": "many" is not a whole number').wait_for()
        (tmp_path / "t.csv").write_text(TILES.format(0))
        current.filter(has_text="The score averages 0").wait_for()

        page.get_by_text("Tables", exact=True).click()
        with page.expect_file_chooser() as chooser:
            page.locator(".widget-hbox", has_text="t.csv").last.locator("button").click()
        chooser.value.set_files({"name": "up.csv", "mimeType": "text/csv", "buffer": TILES.format(20).encode()})
        page.get_by_text("up.csv").wait_for()
        with page.expect_download() as download:
            page.locator(".widget-html:not(.boardsim-old) a[download]").click()
        assert b"stars = 20" in zipfile.ZipFile(download.value.path()).read("scenario.toml")

        page.evaluate(
            SEND, ["execute_request", {"code": f"open({json.dumps(str(tmp_path / 'ran'))}, 'w')", "silent": False}]
        )
        assert not (tmp_path / "ran").exists()
        for path in (
            "t.csv",
            "voila/files/t.csv",
            "voila/files/explorer.ipynb",
            f"voila/files/{tmp_path}/t.csv",
            "api/contents",
        ):
            assert fetched(address + path).startswith("refused"), path
        assert fetched(address, Host="elsewhere.test").startswith("refused")
        assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []


def test_a_shared_explorer_needs_its_token(tmp_path):
    with served(tmp_path, "echo", "--host", "127.0.0.1") as address:
        bare, _, token = address.partition("?token=")
        assert len(token) >= 32
        for refused in (bare, f"{bare}?token={token[::-1]}"):
            assert "kernelId" not in fetched(refused)
        assert "kernelId" in fetched(address)
