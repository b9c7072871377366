"""Play logs in the shapes that people keep them."""

import json
import random
from pathlib import Path

import pytest

import sim
from sim.analysis.plays.observations import readers_for
from sim.inputs.logs import PlayReader
from sim.inputs.logs.players import worked_out
from sim.scenario.scenario import plan_of

CASES = Path(__file__).with_name("cases")


def plays_in(game, *files, logged_as=None, **dials):
    plan = plan_of(sim.Scenario(game, **dials))
    return PlayReader(plan.game, readers_for(plan, []), logged_as, plan.seats).read([CASES / f for f in files], {})


@pytest.fixture
def read(tmp_path):
    def reader(game, *contents, **options):
        for number, content in enumerate(contents):
            (tmp_path / f"log{number}").write_text(content, encoding="utf-8")
        return plays_in(game, *(tmp_path / f"log{number}" for number in range(len(contents))), **options)

    return reader


def of(plays, name):
    return [play.get(name) for _, play in plays.kept]


def said(plays):
    return " ".join(plays.readings)


@pytest.mark.parametrize(
    ("game", "files", "name", "right", "remark"),
    [
        ("cradle", "other_titles.json", "won", [True], '"Mice and Mystics: Downwood Tales" (2 plays), "Tail Feathers'),
        ("echo", "synced.json synced.xml", "players", [3] * 6, "synced.xml: 0 plays, and 6 left out"),
        ("echo", "synced.xml synced.json", "players", [3] * 6, "synced.json: 6 plays"),
        ("islands", "start_position.json", "winner", [0, 1, 0, 1, 0, 1], "6 plays"),
        ("echo", "sums.json", "score", [5, 7, 6, 8, 4, 7], "6 plays"),
        ("echo", "page1_of_many.xml", "players", [3] * 6, "Only 6 of 250 plays are here"),
        ("echo", "average_row.csv", "score", [4, 8, 6], "totals or averages: rows 5 and 6"),
        ("cradle", "wl.csv", "won", [True, False, True, False, True, True, False, False], "used: won; ignored: date."),
        ("islands", "minutes_as_time.xlsx", "minutes", [22, 25, 19], "3 plays"),
        ("islands", "winner_from_1.csv", "winner", [0, 1, 2, 2, 0, 1], "count seats from 1"),
    ],
)
def test_each_case_gives_its_right_plays(game, files, name, right, remark):
    plays = plays_in(game, *files.split())
    assert of(plays, name) == right
    assert remark in said(plays)


def test_a_title_or_number_matches_only_whole(read):
    assert of(plays_in("cradle", "number_in_title.json", logged_as="13"), "won") == [True]
    titles = ["7 Wonders", "7 Wonders Duel", "7 wonders (2010)", "7 Wonders: Architects", "Chess"]
    plays = read("echo", "game,score\n" + "".join(f"{t},{i}\n" for i, t in enumerate(titles)), logged_as="7 Wonders")
    assert of(plays, "score") == [0, 2]
    assert 'left out: "7 Wonders Duel" (1 play), "7 Wonders: Architects" (1 play). If' in said(plays)


def page(first, count, total):
    players = '<players><player score="3"/><player/></players>'
    play = '<play id="{}" date="2026-01-02"><item name="Mysterium Kids"/>' + players + "</play>"
    return f'<plays userid="1" total="{total}">{"".join(map(play.format, range(first, first + count)))}</plays>'


def export(title, *plays):
    entries = [{"gameRefId": 1, "playDate": "2026-01-02", "playerScores": players} for players in plays]
    return json.dumps({"games": [{"id": 1, "name": title}], "plays": entries})


def test_pages_are_counted_together(read):
    assert "Only" not in said(read("echo", page(1, 3, 5), page(4, 2, 5)))
    assert said(read("echo", page(1, 3, 9), page(3, 3, 9))).count("Only 5 of 9 plays") == 1


def test_plays_that_look_alike_in_two_apps_are_pointed_out(read):
    assert "same date and result for 1 of" in said(
        read("echo", page(1, 1, 1), export("Mysterium Kids", [{"score": 3}, {}]))
    )


def test_seats_come_from_positions_or_from_the_start_player(read):
    plays = read(
        "islands",
        export(
            "The Treasure of the 13 Islands",
            [{"startPosition": "2nd", "winner": True}, {"startPosition": "3rd"}, {"startPosition": "1st"}],
            [{"startPosition": 1}, {"startPosition": 0, "winner": True}],
            [{"winner": True}, {"startPlayer": True}],
            [{"winner": True}, {"startPlayer": True}, {}],
            [{"winner": True}, {}],
        ),
    )
    assert of(plays, "winner") == [1, 0, 1, 2, None]
    assert plays.remarks["named only the start player, so the others sit in the order of the log"] == 1


def test_arithmetic_is_parsed_and_nothing_else_is():
    sums = {"3+4": 7, "=2*(5-1)": 8, "10 - 2x3": 4, "-1+3+": None, "3+4=7": 7, "1,5+1,5": 3, "12/2+1": 7, "3+4=8": None}
    others = ["8/10", "2025-10-11", "9**9**9", "1+1/0", "__import__('os')+1", "1+" + "(" * 190, "1+2 3", "5", "1+()"]
    assert {typed: worked_out(typed) for typed in sums} == sums
    assert set(map(worked_out, others)) == {None}


@pytest.mark.parametrize(
    "reply",
    [
        '<?xml version="1.0" encoding="utf-8"?>\n<div class=\'messagebox error\'>\n\tNo &quot;luck&quot;\n</div>',
        "<errors><error><message>No &quot;luck&quot;</message></error></errors>",
        '<error message="No &quot;luck&quot;"/>',
        '<!DOCTYPE html><html><head><title>No "luck"</title></head></html>',
    ],
)
def test_boardgamegeeks_own_error_is_shown(read, reply):
    with pytest.raises(sim.InputError, match='BoardGameGeek replied: "No "luck""'):
        read("echo", reply)


def test_wins_and_losses_are_read_in_words(read):
    assert of(read("cradle", "Date,Result\n1,Sieg\n2,Niederlage\n3,w\n4,LOST!"), "won") == [True, False, True, False]
    assert "No play is marked as lost, and 1 are blank" in said(read("cradle", "Date,won\n1,W\n2,\n3,W"))


@pytest.mark.parametrize(
    ("typed", "minutes", "remark"),
    [
        ("0:22 1:15", [22, 75], "hours and minutes"),
        ("22:30 5:15 25:30:00", [22.5, 5.25, 25.5], "minutes and seconds"),
        ("0:22:30 1:05:00 1h15m 20min", [22.5, 65, 75, 20], "used: minutes."),
    ],
)
def test_times_become_minutes(read, typed, minutes, remark):
    plays = read("islands", "\n".join(["minutes", *typed.split()]))
    assert of(plays, "minutes") == minutes
    assert remark in said(plays)


@pytest.mark.parametrize(
    ("typed", "seats", "remark"),
    [
        ("1 2 3", [0, 1, 2], "from 1, and were read so"),
        ("P1 P2 P1", [0, 1, 0], "from 1, and were read so"),
        ("1 2 1", [1, 2, 1], "but none is 0"),
        ("0 1 3", [0, 1, 3], "past the last seat"),
        ("0 1 2", [0, 1, 2], "used: winner."),
    ],
)
def test_the_first_seats_number_is_worked_out_or_doubted(read, typed, seats, remark):
    plays = read("islands", "\n".join(["winner", *typed.split()]), players=3)
    assert of(plays, "winner") == seats
    assert remark in said(plays)


@pytest.mark.parametrize(
    ("content", "scores"),
    [
        ("date,score\nMittelwert,6\n1.5.,4\n2.5.,8", [4, 8]),
        ("date,score\n1 May,4\n2 May,8\nMay total,12\n1 June,5\n2 June,2\nKeskim.,4.8", [4, 8, 5, 2]),
        ("date,score\n1 May,4\n2 May,8\n3 May,3\n,5", [4, 8, 3]),
        ("table,score\nred,4\nblue,8\nAverage,6\nMax,8", [4, 8]),
        ("who,score\nAnn,4\nMax,8\nBo,5\nMax,8", [4, 8, 5, 8]),
        ("skill,score\ngood,9\naverage,6\npoor,3\naverage,5\ngood,8", [9, 6, 3, 5, 8]),
        ("skill,score\naverage,6\naverage,9\ngood,9\npoor,3", [6, 9, 9, 3]),
        ("note,score\nslow,4\nfine,6\nour best game yet,6", [4, 6, 6]),
        ("date,score\n1 May,4\n,8\n2 May,3\n,7", [4, 8, 3, 7]),
    ],
)
def test_summary_rows_are_left_out_and_plays_are_not(read, content, scores):
    assert of(read("echo", content), "score") == scores


def test_a_row_for_each_rival_gives_the_winners_seat(read):
    rows = "1,Ann,1,no,20,4\n1,Bo,2,yes,20,5\n2,Bo,2,no,31,2\n2,Ann,1,yes,31,2\n2,Cy,3,no,31,5"
    plays = read("islands", "Game,Player,Seat,Winner,Minutes,Fun\n" + rows)
    assert [play for _, play in plays.kept] == [
        {"minutes": 20, "players": 2, "winner": 1},
        {"minutes": 31, "players": 3, "winner": 0},
    ]
    assert plays.column("fun") == [4.5, 3]
    assert "5 rows were read as 2 plays" in said(plays)
    assert "Fun" not in said(plays)


@pytest.mark.parametrize("seed", range(3))
def test_a_log_dressed_at_random_gives_the_same_plays(read, seed):
    chance = random.Random(seed)
    for _ in range(40):
        clean = [
            {"players": chance.randint(2, 5), "score": chance.randint(0, 12)} for _ in range(chance.randint(5, 12))
        ]
        per_player = chance.random() < 0.6
        person = chance.choice(["Player", "Name", "Spieler", "Kid"])
        optional = chance.choice([["Players"], ["Play", "Players"], *([["Play"]] if per_player else [])])
        headings = ["Date", "Score", person, *optional]
        chance.shuffle(headings)
        rows = []
        for number, play in enumerate(clean, 1):
            names = chance.sample(["Ann", "Bo", "Cy", "Di", "Max"], play["players"] if per_player else 1)
            score = chance.choice([play["score"], f"{play['score'] + 2}-2"])
            shared = {
                "Date": f"2026-03-{1 + number // 3:02}",
                "Play": number,
                "Players": play["players"],
                "Score": score,
            }
            rows += [shared | {person: name} for name in names]
        lines = [headings, *([row[heading] for heading in headings] for row in rows)]
        content = "\n".join(",".join(map(str, line)) for line in lines)
        plays = read("echo", content)
        assert [play for _, play in plays.kept] == clean, content
        assert "Ann" not in said(plays) + repr(plays)


def test_plays_of_one_day_by_different_people_stay_apart(read):
    plays = read("echo", "Date,Who,Score\n1 May,Ann,4\n1 May,Bo,7\n2 May,Ann,5\n2 May,Bo,9")
    assert of(plays, "score") == [4, 7, 5, 9]
    assert of(read("echo", "Date,Players,Score\n1 May,2,4\n1 May,2,4\n2 May,2,5\n2 May,2,5"), "score") == [4, 4, 5, 5]
    for heading in ("Who", "Table"):
        assert of(read("echo", f"Game,{heading},Score\n1,A,5\n2,A,6\n1,B,3\n2,B,9"), "score") == [5, 6, 3, 9]


def test_a_few_wins_that_agree_by_chance_stay_apart(read):
    assert of(read("cradle", "Group,Who,won\nA,Bo,yes\nA,Cy,yes\nB,Di,no\nB,Cy,no"), "won") == [
        True,
        True,
        False,
        False,
    ]
    assert of(read("echo", "Players,Score,Notes\n2,4,close\n2,4,long\n2,7,\n2,7,easy"), "score") == [4, 4, 7, 7]


def test_a_play_number_and_a_player_join_even_a_few_rows(read):
    assert of(read("cradle", "Play,Player,won\n1,Bo,yes\n1,Cy,yes\n2,Di,no\n2,Cy,no"), "won") == [True, False]


def test_a_seats_score_is_found_by_its_number_in_any_order_of_columns(read, tmp_path):
    (tmp_path / "rivals.py").write_text(
        "from sim import kit\nclass Game(kit.Rules):\n    score: list[int] = kit.column('Points.')\n"
        "    def legal(self, seat): return ['go']\n    def play(self, seat, move): self.end(winner=0)\n"
    )
    plays = read(tmp_path / "rivals.py", "P2 score,P1 score,Winner\n22,27,P1\n25,21,P2")
    assert (of(plays, "scores"), of(plays, "winner")) == ([(27, 22), (21, 25)], [0, 1])


def test_columns_headed_by_players_are_ignored_without_their_names(read):
    plays = read("echo", "Version,Annabel,Bonifaz,Score\nv1,3,4,7\nv2,1,1,2")
    assert plays.readings == ["log0: 2 plays; used: score; ignored: Version, column 2, column 3."]
    assert (plays.column("VERSION"), plays.column("Table")) == (["v1", "v2"], None)
