import contextlib
import json

import pytest
from hypothesis import given, settings

import sim
from sim.analysis.plays.observations import readers_for
from sim.inputs.logs import PlayReader
from sim.scenario.scenario import plan_of
from tests.inputs.damage import damaged
from tests.support import PIG, boardsim

NAME = "PRIVATE NAME"
KEPT = [{"players": 3, "night": "stormy", "score": 10}, {"players": 2, "night": "calm", "score": 7}]


def bg_play(uuid, scores, **more):
    players = [{"playerRefId": 1, "score": score, "winner": True, "seatOrder": 0, "metaData": "{}"} for score in scores]
    return {
        "uuid": uuid,
        "playDate": "2026-03-01 19:00:00",
        "gameRefId": 1,
        "bggId": 55,
        "playerScores": players,
    } | more


BG_STATS = json.dumps(
    {
        "players": [{"id": 1, "name": NAME}],
        "games": [{"id": 1, "name": "Mysterium Kids", "bggId": 4242}, {"id": 2, "name": "Mysterium", "bggId": 55}],
        "plays": [
            bg_play("a", ["10", "10", "10"], board="Stormy night", metaData={}),
            bg_play("b", ["7", ""], board="calm"),
            bg_play("b", ["7", ""], board="calm"),
            bg_play("c", ["3"], gameRefId=2),
            bg_play("d", ["3", "3"], ignored=True),
            bg_play("e", ["3", "4"]),
            bg_play("f", [NAME, ""]),
            bg_play("g", ["3", "3"], board=f"{NAME}'s rules"),
        ],
    }
)


def bgg_play(number, scores, marks="", comment="", game="Mysterium Kids: Captain Echo&apos;s Treasure"):
    players = "".join(f'<player name="{NAME}" score="{score}" win="1" startposition=""/>' for score in scores)
    return (
        f'<play id="{number}" date="2026-03-01" length="0" {marks}><item name="{game}" objectid="1"/>'
        f"<comments>{comment}</comments><players>{players}</players></play>"
    )


BGG = (
    f'<?xml version="1.0" encoding="utf-8"?>\n<plays username="{NAME}">'
    + bgg_play(1, [10, 10, 10], 'quantity="2"', "Stormy!")
    + bgg_play(2, ["7", "7.0"], comment=f"calm side, with {NAME}")
    + bgg_play(3, [1, 1], 'incomplete="1"')
    + bgg_play(4, ["49-46ish", ""])
    + bgg_play(5, [1, 1], game="Chess")
    + "</plays>"
)
TABLE = f"Playtests\nWho;Player count;Side;Final\n{NAME};3;Stormy;10\n;2;calm;7,0\n;2;{NAME};3\n;{NAME};calm;3\n"
COLUMNS = {"Side": "night", "Final": "score"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("logs")


def read(folder, content, name="log", columns=None, game="echo", logged_as=None):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    plan = plan_of(sim.Scenario(game))
    return PlayReader(plan.game, readers_for(plan, []), logged_as).read(folder / name, columns or {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("content", "columns", "reasons"),
    [
        (BG_STATS, None, ["twice", "another game", "ignored", "different scores", "score cannot", "board"]),
        (BGG, None, ["incomplete", "score cannot", "another game"]),
        (TABLE, COLUMNS, ["night cannot", "players cannot"]),
    ],
    ids=["BG Stats", "BoardGameGeek", "table"],
)
def test_a_shared_score_counts_once_and_every_other_play_has_its_reason(folder, content, columns, reasons, encoding):
    plays = read(folder, content.replace("\n", "\r\n").encode(encoding), columns=columns)
    assert [play for _, play in plays.kept] == KEPT
    assert all(reason in said for reason, (_, said) in zip(reasons, plays.left_out, strict=True))
    assert NAME not in repr(plays)


def test_a_game_can_be_picked_out_by_its_number_and_a_winner_by_seat(folder):
    assert len(read(folder, BG_STATS, logged_as=4242).kept) == 2
    seats = [{"seatOrder": 2, "winner": True}, {"seatOrder": 1, "winner": False}]
    export = {"games": [{"id": 1, "name": "Pig"}], "plays": [{"gameRefId": 1, "playerScores": seats}]}
    assert read(folder, json.dumps(export), game=PIG).kept[0][1] == {"winner": 1}


def test_a_blank_is_a_loss_only_where_wins_are_crosses(folder):
    assert [play.get("won") for _, play in read(folder, "date,won\n1,x\n2,\n").kept] == [True, False]
    assert [play.get("won") for _, play in read(folder, "date,won\n1,yes\n2,\n3,no").kept] == [True, None, False]


def test_no_name_reaches_any_output_of_the_fit_command(folder):
    for name, content in {"a.json": BG_STATS, "b.xml": BGG}.items():
        (folder / name).write_text(content)
    options = ["--dial", "accuracy", "--games", 500, "--chart", "fit.svg", "--save", "fit.toml", "--json"]
    done = boardsim("fit", "echo", "a.json", "b.xml", *options, cwd=folder)
    answer = json.loads(done.stdout)
    assert (answer["table"][0]["n"], len(answer["left_out"])) == (4, 9)
    assert NAME not in done.stdout + done.stderr + (folder / "fit.svg").read_text() + (folder / "fit.toml").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a":' * 100_000, "nested deeper"),
        ("<plays>" + "<a>" * 100_000, "not valid XML"),
        ('<?xml version="1.0"?><!DOCTYPE plays [<!ENTITY a "b">]><plays>&a;</plays>', "document type"),
        ('{"plays": []}', "not a BG Stats export"),
        (BGG[:-3], "not valid XML"),
        (f"who,result\n{NAME},3", "no heading names"),
        ("score,points\n1,2", "could both be score"),
    ],
    ids=lambda each: each[:20],
)
def test_a_log_that_cannot_be_read_says_why(folder, content, message):
    with pytest.raises(sim.InputError, match=message) as error:
        read(folder, content)
    assert NAME not in str(error.value)


@settings(max_examples=600)
@given(damaged(BG_STATS.encode()) | damaged(BGG.encode()) | damaged(TABLE.encode()))
def test_any_log_gives_plays_or_an_input_error(folder, content):
    with contextlib.suppress(sim.InputError):
        assert NAME not in repr(read(folder, content, columns=COLUMNS))
