"""A chapter's verdicts and advice, on games whose true figures are known."""

import pytest

import sim
from sim.analysis.worlds.sensitivity import Worlds
from sim.execution.executor import Executor
from sim.execution.job import Job, as_one_job
from sim.kit.best_player import BestPlayer
from sim.kit.intervals import rate
from sim.reporting import story_words, wording
from sim.reporting.advice import advice_on
from sim.reporting.aims import aims_of
from sim.reporting.records import story_record
from sim.reporting.story import story_of
from sim.scenario.scenario import plan_of
from tests.support import COIN, PIG, assert_share, edited_copy

GAMES = 4000
INTENTS = """audiences={"children": kit.Audience("Young.", {"skill": 0.2}, between={"skill": (0.17, 0.23)})},
aims=lambda _: [kit.Aim("won", "Half", kit.rulebook(), 0.46, 0.54, "children", "too hard", "too easy", "they win {}")],
"""


def coin(folder, *replacements, **dials):
    """Children win a fifth of games, and a tenth more for each step of the handicap. The aim is a half."""
    return sim.Scenario(edited_copy(COIN, folder, ("kit.Game(", f"kit.Game({INTENTS}"), *replacements), **dials)


def story_for(scenario, games=GAMES):
    with as_one_job():
        plan, executor = plan_of(scenario), Executor.checked(games, 1, 1, None)
        worlds, (tally,) = Worlds((plan,), executor), executor.tallies([plan])
        worlds.adopt(tally)
        return story_of(worlds, tally, executor, games)


def told(scenario):
    record = story_record(story_for(scenario), plan_of(scenario))
    return record, wording.answer(record)


def test_a_verdict_is_for_the_aims_audience_unless_the_user_said_who_plays(tmp_path):
    answers = [told(coin(tmp_path, **dials))[1]["words"] for dials in ({}, {"skill": 0.8})]
    assert answers == ["Too hard for children", "Too easy"]


def test_a_competitive_game_with_no_aims_is_judged_on_even_seats():
    assert [told(sim.Scenario(PIG, goal=goal))[1]["words"] for goal in (2, 600)] == ["Unfair", "Fair"]


def test_the_advice_is_marked_among_the_changes_and_quotes_the_audiences_own_games(tmp_path):
    scenario = coin(tmp_path, wind=0)
    record, answer = told(scenario)
    now, then = (
        sim.run(scenario.replace(audience="children", handicap=steps), GAMES, seed=1).games["won"].mean()
        for steps in (0, 3)
    )
    assert_share(then * GAMES, GAMES, 0.5)
    assert answer["why"].startswith(f"They win {now:.0%}, against an aim of 46% to 54%.")
    assert answer["next"].startswith(f"Change handicap from 0 to 3. Then they win {then:.0%}, and ")
    rows = [(row["set"], row["estimate"], row["mark"]) for row in record["story"]["changes"]]
    assert (rows[0], [row for row in rows if row[2]]) == (({}, now, ""), [({"handicap": 3}, then, "advised")])


def test_where_no_change_reaches_the_aim_the_nearest_is_given_with_what_was_tried(tmp_path):
    record, answer = told(coin(tmp_path, ("low=-5, high=5", "low=-5, high=1"), wind=0))
    (nearest,) = [row for row in record["story"]["changes"] if row["mark"]]
    assert (nearest["set"], nearest["mark"]) == ({"handicap": 1, "gusty": True}, "nearest")
    assert_share(nearest["estimate"] * GAMES, GAMES, 0.35)
    assert answer["next"] == (
        "No change tried to the game's 2 levers meets the aim. The nearest is to change handicap from 0 to 1 and "
        f"switch on gusty: then they win {nearest['estimate']:.0%}."
    )
    assert record["story"]["tried"].startswith("Tried, each alone: handicap and gusty.")


def test_an_audiences_skill_is_varied_over_its_own_range_and_ranked(tmp_path):
    record, _ = told(coin(tmp_path))
    # Variances of two uniform inputs, 0.2 and 0.06 wide.
    shares = {row["input"]: row["share"] for row in record["story"]["influence"]}
    assert shares == pytest.approx({"wind": 0.917, "skill": 0.083, "colour": 0}, abs=0.07)
    skills = sim.assumptions(coin(tmp_path, audience="children"), games=500, seed=1).worlds["skill"]
    assert (skills.min(), skills.max()) == pytest.approx((0.17, 0.23), abs=0.001)


def test_the_search_for_advice_plays_in_proportion_to_games(tmp_path, monkeypatch):
    plan, played = plan_of(coin(tmp_path, audience="children")), []
    with as_one_job():
        executor = Executor.checked(400, 1, 1, None)
        (now,) = executor.tallies([plan])
        monkeypatch.setattr(Job, "advance", lambda _, games: played.append(games))
        assert advice_on(plan, aims_of(plan), now, executor).reaches
    assert 400 < sum(played) <= 40 * 400


@pytest.mark.parametrize(
    ("wins", "said"),
    [
        (300, "Even with the best players found, they win 30%."),
        (
            450,
            "This may turn on how well it is played: with the best players found, they win 45%, "
            "on the edge of the aim.",
        ),
        (
            500,
            "This turns on how well it is played: with the best players found, they win 50%, which is within the aim.",
        ),
        (200, ""),
    ],
)
def test_a_verdict_says_whether_it_turns_on_how_well_the_game_is_played(tmp_path, wins, said):
    verdict = story_for(coin(tmp_path, wind=0, colour="red", skill=0.5), 100).judged[0].verdict
    assert story_words.skill(verdict, BestPlayer("won", rate(200, 1000), rate(wins, 1000))) == said


def test_a_web_address_in_a_source_is_a_link_and_the_rest_stays_text():
    assert wording.linked('<b> (https://www.example.org/a?b=1&c="x").') == (
        '&lt;b&gt; (<a href="https://www.example.org/a?b=1&amp;c=" rel="noreferrer">example.org</a>&#34;x&#34;).'
    )
