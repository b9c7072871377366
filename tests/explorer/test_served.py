"""`boardsim explore`, on this machine's loopback address, in a real browser."""

import contextlib
import io
import json
import random
import subprocess
import urllib.error
import urllib.request
import zipfile

import openpyxl
import pandas as pd
import psutil
import pytest

from tests.browser import browser_page
from tests.engines.python.toys import PYTHON_PIG
from tests.explorer.using import starter
from tests.support import COMMAND, boardsim, wait_until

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
PROTOCOL = "v1.kernel.websocket.jupyter.org"
# Sends one message to the page's own kernel. It gives false if the socket is refused.
SEND = """async ([protocols, kind, content]) => {
    const id = JSON.parse(document.getElementById("jupyter-config-data").textContent).kernelId;
    const socket = new WebSocket(`ws://${location.host}/api/kernels/${id}/channels?session_id=visitor`, protocols);
    socket.binaryType = "arraybuffer";
    const opened = new Promise(done => { socket.onopen = () => done(true); socket.onclose = () => done(false); });
    if (!await opened) return false;
    const send = (msg_type, content) => {
        const header = {msg_id: msg_type, msg_type, session: "visitor", username: "", version: "5.3"};
        const parts = [new Blob(["shell"]), ...[header, {}, {}, content].map(each => new Blob([JSON.stringify(each)]))];
        const offsets = parts.reduce((ends, part) => [...ends, ends.at(-1) + part.size], [8 * (parts.length + 2)]);
        socket.send(new Blob([BigUint64Array.from([offsets.length, ...offsets], BigInt), ...parts]));
    };
    send(kind, content);
    send("kernel_info_request", {});  // a kernel answers in order, so by its reply the first has had its turn
    const isReply = ({data}) => new TextDecoder().decode(data).includes("kernel_info_reply");
    return new Promise(done => socket.onmessage = message => isReply(message) && done(true));
}"""
ANSWER = ".boardsim-answer .widget-html:not(.boardsim-old) p > b"


@contextlib.contextmanager
def serving(folder, *arguments, games=60):
    """Gives the address and the server's process."""
    command = [COMMAND, "explore", *arguments, "--no-browser", "--port", "0", "--games", str(games), "--jobs", "1"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1], server
        finally:
            server.terminate()


@contextlib.contextmanager
def served(folder, *arguments, games=60):
    with serving(folder, *arguments, games=games) as (address, _):
        yield address


def visit(page, address):
    page.set_default_timeout(400_000)  # each page starts a Python, which is slow on a busy machine
    page.goto(address, wait_until="commit")


def open_tab(page, title):
    page.locator(".lm-TabBar-tab", has_text=title).click()


def press(page, words):
    page.get_by_role("button", name=words).click()


def download(page, words, folder):
    with page.expect_download() as started:
        press(page, words)
    started.value.save_as(file := folder / started.value.suggested_filename)
    return file


def type_into(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.press("Enter")


def from_elsewhere(requests, address):
    return [url for url in requests if not url.startswith((address, "data:", "blob:"))]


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
        return f"refused with {error.code}: {error.read().decode()}"


def with_artwork(file):
    """A workbook of 11 MB."""
    book = openpyxl.Workbook()
    for row in (["name", "stars", "copies"], ["coin", 17, 9]):
        book.active.append(row)
    book.save(file)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("xl/media/image1.png", random.Random(0).randbytes(11 * 2**20))
    return file


def test_a_visitor_moves_dials_uploads_and_sees_saved_sheets_but_runs_and_reads_nothing(tmp_path):
    (tmp_path / "t.csv").write_text(TILES.format(1))
    (tmp_path / "mine.py").write_text(POLICY)
    (tmp_path / "s.toml").write_text('game = "echo"\npolicy = "mine.py:patient"\n[set]\ntreasures = "t.csv"')
    with served(tmp_path, "s.toml", "--metric", "score") as address, browser_page(1280, 720) as (page, requests):
        assert address.startswith("http://127.0.0.1:")
        visit(page, address)
        current = page.locator(ANSWER)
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

        open_tab(page, "Sheets")
        press(page, "Treasure tiles")
        page.get_by_text("t.csv: 1 row").wait_for()
        # The same file twice, and then one that is longer than a message to the kernel may be.
        (tmp_path / "up.csv").write_text(TILES.format(20))
        for file in (tmp_path / "up.csv", tmp_path / "up.csv", with_artwork(tmp_path / "art.xlsx")):
            if page.get_by_role("button", name="Start again").is_enabled():
                press(page, "Start again")
                page.get_by_text("t.csv: 1 row").wait_for()
            with page.expect_file_chooser() as chooser:
                page.get_by_text("Upload a sheet").click()
            chooser.value.set_files(file)
            page.locator(".hint", has_text=file.name).filter(has_text="1 row").wait_for()
        assert b"stars = 17" in zipfile.ZipFile(download(page, "Download this scenario", tmp_path)).read(
            "scenario.toml"
        )

        code = {"code": f"open({json.dumps(str(tmp_path / 'ran'))}, 'w')", "silent": False}
        assert [page.evaluate(SEND, [each, "execute_request", code]) for each in ([], ["v0"], [PROTOCOL])] == [
            False,
            False,
            True,
        ]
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
        assert from_elsewhere(requests, address) == []


def test_a_shared_explorer_needs_its_token(tmp_path):
    with served(tmp_path, PYTHON_PIG, "--host", "127.0.0.1") as address:
        bare, _, token = address.partition("?token=")
        assert len(token) >= 32
        for refused in (bare, f"{bare}?token={token[::-1]}", f"{bare}login"):
            page = fetched(refused)
            assert (page[:16], "whole address" in page, "password" in page) == ("refused with 403", True, False)
        assert "kernelId" in fetched(address)


def test_only_so_many_pages_are_open_and_one_that_closes_makes_room(tmp_path):
    with serving(tmp_path, PYTHON_PIG, "--pages", "1") as (address, server), browser_page(1280, 720) as (page, _):
        visit(page, address)
        page.locator(ANSWER).wait_for()
        assert fetched(address).startswith("refused with 503")
        assert len(psutil.Process(server.pid).children()) == 1
        page.goto("about:blank")
        wait_until(lambda: "kernelId" in fetched(address))


def test_the_dragon_is_found_priced_and_brought_into_line(tmp_path):
    assert boardsim("new", "duel", cwd=tmp_path).returncode == 0
    folder, arguments = tmp_path / "duel", ("scenario.toml", "--seed", "1")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with served(folder, *arguments, games=200) as address, browser_page(1280, 800) as (page, requests):
        visit(page, address)
        open_tab(page, "Sheets")
        press(page, "Rank them")
        dragon = page.locator("tbody tr", has=page.get_by_label("cost of Dragon"))
        verdict = dragon.locator(".gauge:not(.boardsim-old) .tag")
        assert verdict.inner_text() == "too strong"
        press(page, "Find fair prices")
        fair = int(dragon.get_by_role("button", name="Use cost").inner_text().split()[-1])
        dragon.get_by_role("button", name="Use cost").click()
        dragon.get_by_text("was too strong").wait_for()
        assert (verdict.inner_text(), page.get_by_label("cost of Dragon").input_value()) == ("in line", str(fair))
        names = [box.input_value() for box in page.locator("td.named input").all()]
        shown = dict(zip(names, page.locator(".gauge .tag").all_inner_texts(), strict=True))
        sheet = download(page, "Download this sheet", tmp_path)
        assert from_elsewhere(requests, address) == []
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
    assert (fair > 5, pd.read_csv(sheet).set_index("name").loc["Dragon", "cost"]) == (True, fair)
    sheet.replace(folder / "cards.csv")
    boardsim("components", *arguments, "--games", 200, "--jobs", 1, "--out", "ranks.csv", cwd=folder)
    assert list(pd.read_csv(folder / "ranks.csv").set_index("name")["verdict"].items()) == list(shown.items())


def test_a_game_is_played_by_hand_on_a_phone_through_a_reload_until_the_server_stops(tmp_path):
    with serving(starter(tmp_path), "scenario.toml") as (address, server), browser_page(390, 800) as (page, _):
        visit(page, address)
        type_into(page, "Rounds", "4")
        open_tab(page, "Sheets")
        type_into(page, "points of Farmer", "3")
        page.locator("td.edited").wait_for()
        open_tab(page, "Play it yourself")
        press(page, "New game")
        for step in range(4):
            first = page.locator(f".moves button[data-step='{step}']:enabled").first
            first.wait_for()
            assert "face down" in page.locator(".seats section").nth(1).inner_text()
            if step == 2:
                moves = page.locator(".moves").inner_text()
                page.reload(wait_until="commit")
                first.wait_for()
                assert page.locator(".moves").inner_text() == moves
            first.click()
        assert "after 8 turns" in page.locator(".ending").inner_text()
        assert page.evaluate("document.querySelector('.boardsim-bench').scrollWidth") <= 390
        log = pd.read_csv(io.BytesIO(download(page, "Download 1 play", tmp_path).read_bytes())).iloc[0]
        assert f"Player 1 (you): {log.points_0} · Player 2: {log.points_1}" in page.locator(".ending").inner_text()
        open_tab(page, "Sheets")
        assert page.get_by_label("points of Farmer").input_value() == "3"

        # A kernel that is busy with another cell is as silent as one that is paused.
        (kernel,), silence = psutil.Process(server.pid).children(), page.get_by_text("is not answering")
        kernel.suspend()
        try:
            type_into(page, "Rounds", "5")
            silence.wait_for()
        finally:
            kernel.resume()
        silence.wait_for(state="hidden")

        server.terminate()
        server.wait()
        page.locator(".noUi-handle").first.drag_to(page.get_by_role("textbox", name="Rounds"))
        silence.wait_for()
        assert page.locator(".boardsim-answer").evaluate("answer => getComputedStyle(answer).opacity") == "0.35"
