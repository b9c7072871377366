"""Studies of the players' choices: strategy, route, party, and when to carry Crumbles."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from sim.games.cradle.dials import ENCOUNTER_DIALS
from sim.games.cradle.intents import CANDIDATES
from sim.games.cradle.studies.wording import STAND_INS, rate_bars
from sim.kit import Finding, Played, charts, intervals, name_key
from sim.kit.best_player import best_of
from sim.kit.intervals import Estimate, share
from sim.kit.phrases import capital, counted, listed, percent, points, unfinished

OWN = "as given"  # the scenario's policy, where it is not a bundled one as it comes
STRATEGIES = {
    "tactician": "weigh every threat",
    "escort": "stay with Crumbles",
    "carry": "all keep to Crumbles and carry him",
    "rush": "run for the exit",
    "fight": "hunt the minions",
    "random": "play at random",
}
WAYS = STRATEGIES | {OWN: "play as in this scenario"}
ABOUT_STRATEGIES = (
    "Unless they play at random, the mice feed Crumbles, use their cards and get him through the water alike, and "
    "differ in where they go. Those who weigh every threat also screen him and spare the wounded."
)
ROUTES = ("dry", "wet")
READINGS = {  # whether the Crystal Tunnels and the Drain Pipe draw an encounter card
    (True, True): "both tiles",
    (True, False): "the Crystal Tunnels only",
    (False, True): "the Drain Pipe only",
    (False, False): "neither tile",
}


def _policies(result: Played) -> tuple[str, dict[str, Any]]:
    """The name of the scenario's own policy, and every policy to compare by its name."""
    policies: dict[str, Any] = {name: name for name in STRATEGIES}
    own = result.policy if isinstance(result.policy, str) and result.policy in STRATEGIES else OWN
    return own, policies | {own: result.policy}


def _steerable(result: Played) -> tuple[str, Any, str]:
    """A policy that takes a route and carrying orders: its name, itself, and a sentence if it is not the scenario's."""
    own, policies = _policies(result)
    seats = result.policy if isinstance(result.policy, list) else [result.policy]
    if all(isinstance(each, str) and each.partition(":")[0] in set(STRATEGIES) - {"random"} for each in seats):
        return own, policies[own], ""
    return "tactician", "tactician", " This is for the tactician, since the scenario's own policy takes no such orders."


def _mice_who(names: Iterable[str]) -> str:
    return "mice who " + " or ".join(WAYS[name] for name in names)


def _ranked(result: Played) -> Finding:
    """The ladder of the strategies and the scenario's own policy, by their names here. Equal ranks are ties."""
    mixed = isinstance(result.policy, list)
    usual = result.rerun(1, policy="tactician") if mixed else result
    ladder: Finding = usual.analyse("ladder", len(result.games), policies=list(STRATEGIES), metric="won")
    table = ladder.table[["policy", "rank", *Estimate._fields]].rename(columns={"policy": "strategy"})
    table["strategy"] = table["strategy"].where(table["strategy"].isin(list(STRATEGIES)), OWN)
    if mixed:  # a ladder has one policy in every seat
        own = share(result.games["won"])
        table.loc[len(table)] = (OWN, 1 + int((table["low"] > own.high).sum()), *own)
        table["rank"] += table["high"] < own.low
    ladder.table = table.sort_values("estimate", ascending=False, kind="stable", ignore_index=True)
    return ladder


def strategies(result: Played) -> Finding:
    """The win rate of each strategy, and of the scenario's own policy."""
    ladder = _ranked(result)
    table = ladder.table
    leaders, others = table[table["rank"] == 1], table[table["rank"] > 1]
    best = percent(table["estimate"][0])
    if others.empty:
        sentence = f"No strategy is clearly ahead of another. The best wins {best} of games."
    else:
        rest = listed(f"{percent(row.estimate)} if they {WAYS[str(row.strategy)]}" for row in others.itertuples())
        about = "about " if len(leaders) > 1 else ""
        sentence = (
            f"{capital(_mice_who(leaders['strategy']))} do best, and win {about}{best} of games. Others win {rest}."
        )
    shown = table.assign(strategy=[charts.wrapped(capital(WAYS[name]), 22) for name in table["strategy"]])
    return Finding(
        sentence,
        table,
        lambda ax: rate_bars(ax, shown, "strategy"),
        size=(7.5, 3.6),
        detail=f"{ABOUT_STRATEGIES} {STAND_INS} {ladder.detail}",
    )


def _safer(dry: pd.DataFrame, wet: pd.DataFrame) -> str:
    """The route that clearly wins more; empty if neither does."""
    change = intervals.difference(dry["won"], wet["won"])
    return "dry" if change.high < 0 else "wet" if change.low > 0 else ""


def _route_sentence(readings: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]], given: str) -> str:
    safer = {name: _safer(*games) for name, games in readings.items()}
    dry, wet = (percent(games["won"].mean()) for games in readings[given])
    opening = f"the {safer[given]} route is safer" if safer[given] else "neither route is clearly safer"
    answer = f"{opening}: the mice win {dry} when they make for the Crystal Tunnels, and {wet} down the drain."
    if differing := [name for name in readings if safer[name] != safer[given]]:
        cases = "; ".join(
            f"with a card in {name}, {f'the {safer[name]} route is' if safer[name] else 'neither is clearly'} safer"
            for name in differing
        )
        return f"It depends on which tiles draw an encounter card. As given, {answer} But {cases}."
    sentence = (
        f"{capital(answer)} That holds whichever of the Crystal Tunnels and the Drain Pipe draw an encounter card"
    )
    gaps = sorted(round(100 * abs(one["won"].mean() - other["won"].mean())) for one, other in readings.values())
    return f"{sentence}, by {gaps[0]} to {gaps[-1]} points." if safer[given] and gaps[0] < gaps[-1] else f"{sentence}."


def routes(result: Played, *, every_strategy: bool = True) -> Finding:
    """The win rate when the mice are told to take each route, under every reading of the two disputed encounters.

    The sentence and the chart are for the scenario's own strategy. With `every_strategy`, the table has the others too.
    """
    own, policy, aside = _steerable(result)
    allowed = {row.tile: row.encounter for row in result.dials["tiles"]}
    given = tuple(bool(allowed[room] and result.dials[dial]) for room, dial in ENCOUNTER_DIALS.items())

    def played(policy: Any, route: str, reading: tuple[bool, ...] = given) -> pd.DataFrame:
        changes: dict[str, Any] = {"policy": policy, "policy.route": route}
        for (room, dial), drawn in zip(ENCOUNTER_DIALS.items(), reading, strict=True) if reading != given else ():
            changes |= {dial: drawn} if allowed[room] else {dial: drawn, f"tiles[{room.name}].encounter": True}
        return result.rerun(**changes).games

    policies = {name: name for name in STRATEGIES if every_strategy and name != "random"} | {own: policy}
    runs = {(name, route): played(each, route) for name, each in policies.items() for route in ROUTES}
    readings = {
        name: (runs[own, "dry"], runs[own, "wet"])
        if reading == given
        else (played(policy, "dry", reading), played(policy, "wet", reading))
        for reading, name in READINGS.items()
    }
    table = pd.DataFrame(
        {"strategy": name, "route": route, **share(games["won"])._asdict(), "taken": (games["route"] == route).mean()}
        for (name, route), games in runs.items()
    )
    as_given, bars = READINGS[given[0], given[1]], []
    for name, pair in readings.items():
        words = name.removeprefix("the ")
        table.loc[table["strategy"] == own, f"card_in_{words.lower().replace(' ', '_')}"] = [
            games["won"].mean() for games in pair
        ]
        label = f"Card in\n{words}" + ("\n(as given)" if name == as_given else "")
        bars += [
            {"reading": label, "route": route, **share(games["won"])._asdict()}
            for route, games in zip(ROUTES, pair, strict=True)
        ]
    others = "The table has every strategy. " if every_strategy else ""
    detail = (
        "Games count for the route that the mice were told to take, wherever they ended, so that the drain is not "
        f"blamed for crossings that failed. {others}{STAND_INS}{unfinished(runs.values())}"
    )
    return Finding(
        _route_sentence(readings, as_given) + aside,
        table,
        lambda ax: rate_bars(ax, pd.DataFrame(bars), "reading", by="route"),
        size=(7.5, 3.8),
        detail=detail,
    )


def _with_carrying(policy: Any, allowed: bool) -> Any:
    """A bundled policy, or one for each seat, with carrying allowed or ruled out. What else it rules out stays so."""
    if isinstance(policy, list):
        return [_with_carrying(each, allowed) for each in policy]
    name, _, listing = policy.partition(":")
    settings = dict(each.strip().split("=") for each in listing.split(",") if each)
    barred = set(settings.pop("without", "").split("+")) - {"", "carry"} | (set() if allowed else {"carry"})
    settings |= {"without": "+".join(sorted(barred))} if barred else {}
    return f"{name}:{','.join(map('='.join, settings.items()))}".removesuffix(":")


def _changes(before: pd.Series, after: pd.Series) -> str:
    change = intervals.difference(before, after)
    if change.low <= 0 <= change.high:
        return "makes no clear difference"
    return f"{'gains' if change.low > 0 else 'costs'} {points(change.estimate)}"


def carrying(result: Played) -> Finding:
    """Whether picking Crumbles up is worth the cheese that his cries put on the wheel."""
    _, policy, aside = _steerable(result)
    free = _with_carrying(policy, True)
    orders: dict[str, dict[str, Any]] = {
        "never": {"policy": _with_carrying(policy, False)},
        "only out of water": {"policy": free, "policy.lifts": False},
        "when it seems to pay": {"policy": free, "policy.lifts": True},
        "whenever it gains ground": {"policy": free, "policy.lifts": True, "policy.haste": 5},
    }
    runs = {name: result.rerun(**changes).games for name, changes in orders.items()}
    table = pd.DataFrame(
        {"carrying": name, **share(games["won"])._asdict(), "pickups": games["pickups"].mean()}
        for name, games in runs.items()
    )
    never, in_water, chosen, always = (games["won"] for games in runs.values())
    pays = intervals.difference(never, in_water).low > 0
    sentence = (
        f"Carrying Crumbles out of the water {'pays' if pays else 'does not clearly pay'}: mice who carry him only "
        f"there win {percent(in_water.mean())} of games, against {percent(never.mean())} if they never do. Carrying "
        f"him on land too {_changes(in_water, chosen)} when it seems to pay, and {_changes(in_water, always)} when "
        f"done whenever it gains ground.{aside}"
    )
    return Finding(
        sentence,
        table,
        lambda ax: rate_bars(ax, table.assign(carrying=table["carrying"].map(capital)), "carrying"),
        size=(7.5, 2.6),
        detail="Crumbles cannot climb out of water by himself. Only the carrying changes here: the mice fight and "
        f"move as before.{unfinished(runs.values())}",
    )


def _standing_of_parties(table: pd.DataFrame, given: pd.Series) -> str:
    best, worst, ties = table.iloc[0], table.iloc[-1], int((table["rank"] == 1).sum()) - 1
    if ties == len(table) - 1:
        return "No party is clearly ahead of another."
    tied = f", though {counted(ties, 'other')} {'are' if ties > 1 else 'is'} too close to call" if ties else ""
    strongest, weakest = (listed(row["party"].split(", ")) for row in (best, worst))
    sentence = (
        f"The strongest party is {strongest}{' (as given)' if given.iloc[0] else ''}{tied}. "
        f"The weakest is {weakest}{' (as given)' if given.iloc[-1] else ''}, {points(worst['behind'])} behind."
    )
    between = table["behind"][given].drop([best.name, worst.name], errors="ignore")
    return sentence + "".join(f" The party as given is {points(gap)} behind." for gap in between)


def parties(result: Played) -> Finding:
    """Every legal party, ranked.

    A party's win rate is over its orders round the table, and the scenario has one order. So that its party does not
    seem to have two win rates, the sentence and the chart give how far each is `behind` the strongest.
    """
    found = result.analyse("matchups", "party", len(result.games), metric="won")
    table, seated = found.parties, set(map(name_key, result.dials["party"]))
    table = table.assign(behind=table["estimate"].iloc[0] - table["estimate"])
    given = table["party"] == ", ".join(hero.name for hero in result.dials["heroes"] if name_key(hero.name) in seated)
    strongest, *rest = (Estimate.in_row(row) for _, row in table.iterrows())
    gaps = pd.DataFrame(
        [Estimate(0, 0, 0, strongest.n), *(intervals.correlated_difference(strongest, x) for x in rest)]
    )
    gaps["party"] = list(table["party"] + given.map({True: " *", False: ""}))
    return Finding(
        _standing_of_parties(table, given),
        table,
        lambda ax: charts.changes(ax, gaps, "party", "Points of wins against the strongest (* as given)"),
        size=(7.5, 1.2 + 0.34 * len(table)),
        detail=f"{found.detail} The bundled heroes' numbers are mostly unverified.",
    )


def wandering(result: Played) -> Finding:
    """Every strategy's win rate as Crumbles strays from the shortest path."""
    own, runs = _policies(result)[0], {wander: result.rerun(wander=wander) for wander in (0, 0.5, 1)}
    ladders = [_ranked(run).table.assign(wander=wander) for wander, run in runs.items()]
    table = pd.concat(ladders, ignore_index=True)[["strategy", "wander", *Estimate._fields]]
    straight, half, astray = (run.games["won"] for run in runs.values())
    leaders = list(ladders[-1].query("rank == 1")["strategy"])
    change = intervals.difference(straight, astray)
    effect = "makes the chapter harder" if change.high < 0 else "makes the chapter easier"
    if change.low <= 0 <= change.high:
        effect = "makes no clear difference"
    sentence = (
        f"A wandering Crumbles {effect}: {_mice_who([own])} win {percent(straight.mean())} when he follows the music, "
        f"{percent(half.mean())} when half his steps are random and {percent(astray.mean())} when all are."
    )
    if len(leaders) < len(ladders[-1]):
        sentence += f" At his most random, {_mice_who(leaders)} do best."

    def draw(ax: Axes) -> None:
        shown = table.assign(strategy=table["strategy"].map(WAYS)).rename(columns={"strategy": "Mice who"})
        charts.lines(ax, shown, "wander", "Games won", by="Mice who")
        ax.set_xticks([0, 0.5, 1], ["none", "half", "all"])
        ax.set_xlabel("Crumbles' random steps")

    return Finding(
        sentence,
        table,
        draw,
        detail=f"As printed, he follows the music.{unfinished(run.games for run in runs.values())}",
    )


def best_player(result: Played) -> Finding:
    """The best of the candidates in intents.py, playing without a slip, against the scenario's players."""
    return best_of(result, CANDIDATES, "won", skill=(" and never slip", {"mistakes": 0}))
