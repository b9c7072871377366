"""The questions that only Cat's Cradle raises. Each takes a result and gives a finding."""

import itertools
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.games.cradle.checks import HANDY
from sim.games.cradle.maps import title
from sim.games.cradle.terms import MICE, Cause, Room
from sim.kit import Finding, InputError, Played, charts, intervals
from sim.kit.intervals import Estimate, share
from sim.kit.phrases import listed, unfinished

STRATEGIES = ("tactician", "escort", "carry", "rush", "fight", "random")
STAND_INS = "Absolute rates rest on stand-in maps and decks, so trust the comparisons more."
MOST_PARTIES = 70
ENDINGS = {
    "out_of_time": "out of time",
    "crumbles_captured": "Crumbles captured",
    "swept_away": "Crumbles swept away",
    "party_captured": "party captured",
    "truncated": "unfinished",
}
CAUSES = {
    Cause.DICE: "minions' dice",
    Cause.IDLING: "idling",
    Cause.CARRYING: "carrying Crumbles",
    Cause.THEFT: "theft from Crumbles",
    Cause.PICKAXES: "pickaxes",
    Cause.GREED: "greedy roaches",
    Cause.CARDS: "search cards",
}
CARRYING = {
    "never": "tactician:without=carry",
    "only out of water": "tactician:lifts=no",
    "when it seems to pay": "tactician",
    "whenever it gains ground": "tactician:haste=5",
}


def _ranking(wins: Mapping[str, pd.Series], column: str) -> pd.DataFrame:
    """Best first. A rank is one more than the number of rivals that are clearly ahead on the same deals.

    "Clearly" allows for all the pairs that are compared (Bonferroni).
    """
    z = NormalDist().inv_cdf(1 - 0.025 / max(1, len(wins) * (len(wins) - 1) // 2))

    def ahead(rival: pd.Series, won: pd.Series) -> bool:
        return intervals.paired_rates(int((rival & ~won).sum()), int((won & ~rival).sum()), len(won), z).low > 0

    rows = [
        {column: name, "rank": 1 + sum(ahead(rival, won) for rival in wins.values()), **share(won)._asdict()}
        for name, won in wins.items()
    ]
    return pd.DataFrame(rows).sort_values("estimate", ascending=False, kind="stable", ignore_index=True)


def strategies(result: Played) -> Finding:
    """The win rate of each strategy."""
    runs = {name: result.rerun(policy=name).games for name in STRATEGIES}
    table = _ranking({name: games["won"] for name, games in runs.items()}, "strategy")
    best, leaders = table.iloc[0], table[table["rank"] == 1]["strategy"]
    others = table[table["rank"] > 1]
    sentence = f"With {best['strategy']} the mice win {Estimate.in_row(best).percent()} of games"
    sentence += f", tied with {listed(leaders[1:])}" if len(leaders) > 1 else ""
    if len(others):
        sentence += f"; with {others.iloc[0]['strategy']} they win {Estimate.in_row(others.iloc[0]).percent()}"
    if len(others) > 1:
        sentence += f", and with {others.iloc[-1]['strategy']} {Estimate.in_row(others.iloc[-1]).percent()}"
    return Finding(
        f"{sentence}.",
        table,
        lambda ax: charts.bars(ax, table, "strategy", "Games won"),
        size=(7.5, 3.2),
        detail=STAND_INS + unfinished(runs.values()),
    )


def routes(result: Played) -> Finding:
    """The win rate of each strategy when it is told to take a route."""
    runs = {
        (name, route): result.rerun(policy=f"{name}:route={route}").games
        for name, route in itertools.product(STRATEGIES[:-1], ("dry", "wet"))
    }
    table = pd.DataFrame(
        {
            "strategy": name,
            "route": route,
            **share(games["won"])._asdict(),
            "taken": (games["route"] == route).mean(),
        }
        for (name, route), games in runs.items()
    )
    dry, wet = runs["tactician", "dry"], runs["tactician", "wet"]
    change = intervals.difference(dry["won"], wet["won"])
    verdict = "The dry route is safer" if change.high < 0 else "The wet route is safer" if change.low > 0 else None
    sentence = (
        f"{verdict or 'The routes tie'}: tactician wins {share(dry['won']).percent()} when it makes for the Crystal "
        f"Tunnels and {share(wet['won']).percent()} when it rides the drain, a difference of {change.points()}."
    )
    detail = (
        "Games are grouped by the route that the mice were told to take, whichever they ended on: grouping by the "
        f"route taken would blame the drain for crossings that failed. {STAND_INS}{unfinished(runs.values())}"
    )
    return Finding(
        sentence,
        table,
        lambda ax: charts.bars(ax, table, "strategy", "Games won", by="route"),
        size=(7.5, 4),
        detail=detail,
    )


def settings(
    result: Played, target: float = 0.7, end_pages: Sequence[int] = range(4, 10), cheese: Sequence[int] = range(1, 7)
) -> Finding:
    """The win rate over end pages and Crumbles' starting cheese, with the printed setting and a target marked."""
    end_pages = list(dict.fromkeys(end_pages))
    amounts = [amount for amount in dict.fromkeys(cheese) if amount <= result.dials["crumbles_limit"]]
    if not (0 <= target <= 1 and end_pages and amounts):
        raise InputError("Give a target from 0 to 1, an end page, and an amount of cheese that Crumbles can hold.")
    table = pd.DataFrame(
        {"end_page": page, "crumbles_cheese": amount}
        | share(result.rerun(end_page=page, crumbles_cheese=amount).games["won"])._asdict()
        for amount, page in itertools.product(amounts, end_pages)
    )
    table["printed"] = (table["end_page"] == 6) & (table["crumbles_cheese"] == 3)
    table["reaches_target"] = table["estimate"] >= target

    def draw(ax: Axes) -> None:
        charts.heat_map(ax, table, "end_page", "crumbles_cheese", "Games won")
        ax.set(xlabel="End marker's page", ylabel="Crumbles' starting cheese")
        reached = table["reaches_target"].to_numpy().reshape(len(amounts), len(end_pages))
        style: dict[str, Any] = {"color": charts.LIMIT, "linewidth": 2.5}
        for row, column in itertools.product(range(len(amounts)), range(len(end_pages))):
            if column and reached[row, column] != reached[row, column - 1]:
                ax.plot([column - 0.5] * 2, [row - 0.5, row + 0.5], **style)
            if row and reached[row, column] != reached[row - 1, column]:
                ax.plot([column - 0.5, column + 0.5], [row - 0.5] * 2, **style)
        if table["printed"].any():
            corner = (end_pages.index(6) - 0.44, amounts.index(3) - 0.44)
            ax.add_patch(Rectangle(corner, 0.88, 0.88, fill=False, edgecolor=charts.PALETTE[1], linewidth=2.5))
        ax.set_title(f"Box: as printed. Line: where the rate crosses {target:.0%}.", fontsize=9, color=charts.GREY)

    def said(row: pd.Series) -> str:
        return f"page {row['end_page']} and {row['crumbles_cheese']} cheese"

    nearest = table.loc[(table["estimate"] - target).abs().idxmin()]
    opening = "".join(
        f"As printed, the mice win {Estimate.in_row(row).percent()}. " for _, row in table[table["printed"]].iterrows()
    )
    sentence = (
        f"{opening}Over these settings the rate runs from {table['estimate'].min():.0%} to "
        f"{table['estimate'].max():.0%}, and is nearest {target:.0%} with {said(nearest)}: "
        f"{Estimate.in_row(nearest).percent()}."
    )
    return Finding(sentence, table, draw, size=(7.5, 4.6), detail=f"Every cell plays the same deals. {STAND_INS}")


def pages(result: Played) -> Finding:
    """The hourglass's page at the finish, against the end marker."""
    games, limit = result.games, result.dials["end_page"]
    groups = {"won": games["won"], "not won": ~games["won"]}
    table = pd.DataFrame(
        {"page": page, "ending": name, **share(among & (games["page"] == page))._asdict()}
        for name, among in groups.items()
        for page in range(1, max(limit, int(games["page"].max())) + 1)
    )

    def draw(ax: Axes) -> None:
        handles = []
        for shift, (_, rows) in zip((-0.2, 0.2), table.groupby("ending", sort=False), strict=True):
            errors = [rows["estimate"] - rows["low"], rows["high"] - rows["estimate"]]
            handles.append(ax.bar(rows["page"] + shift, rows["estimate"], 0.38, yerr=errors, capsize=2))
        charts.limit(ax, "end marker", x=limit - 0.5)
        charts.legend(ax, handles, groups)
        ax.set(xlabel="The hourglass's page at the finish", ylabel="Share of games")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))

    wins = games[games["won"]]
    sentence = "No game was won, so every game ended early or at the end marker."
    if len(wins):
        close = share(wins["end_marker"] - wins["page"] == 1)
        usual = wins["page"].median()
        sentence = f"Wins come on page {usual:g} at the median, and {close.percent()} of them on the last page."
    detail = "The end marker moves a page when Crumbles leaves the Drain Pipe, and for any achievements in play."
    return Finding(sentence, table, draw, detail=detail)


def losses(result: Played) -> Finding:
    """Where games are lost, and how."""
    games = result.games
    lost = games[~games["won"]]
    endings = [name for name in ENDINGS if name == "out_of_time" or (lost["outcome"] == name).any()]
    table = pd.DataFrame(
        {"room": title(room), "ending": ENDINGS[ending]}
        | share((games["last_room"] == room.name.lower()) & (games["outcome"] == ending))._asdict()
        for ending, room in itertools.product(endings, Room)
    )
    sentence = "No game was lost."
    if len(lost):
        how, where = lost["outcome"].mode()[0], lost["last_room"].mode()[0]
        sentence = (
            f'Of the games not won, {share(lost["outcome"] == how).percent()} end as "{ENDINGS[how]}", and '
            f"{share(lost['last_room'] == where).percent()} end in the {title(Room[where.upper()])}, more than on "
            "any other tile."
        )
    return Finding(
        sentence,
        table,
        lambda ax: charts.bars(ax, table, "room", "Share of all games", by="ending"),
        size=(7.5, 1.6 + 1.15 * len(endings)),
        detail="The clock runs over the whole chapter, so the time may have been lost on an earlier tile.",
    )


def wheel(result: Played) -> Finding:
    """What fills the wheel, and how many pages it turns beside captures."""
    games = result.games
    cheese = {name: games[f"wheel_{cause.name.lower()}"] for cause, name in CAUSES.items()}
    total = sum(cheese.values())
    table = pd.DataFrame({"cause": name, **intervals.mean(each)._asdict()} for name, each in cheese.items())
    table = table.sort_values("estimate", ascending=False, kind="stable", ignore_index=True)
    first, second = table["cause"][:2]
    sentence = (
        f"Of the cheese on the wheel, {intervals.ratio(cheese[first], total).percent()} comes from {first} and "
        f"{intervals.ratio(cheese[second], total).percent()} from {second}. A game has "
        f"{intervals.mean(games['surges']).number(2, 'surges')} and "
        f"{intervals.mean(games['captures']).number(2, 'captures')}, each of which turns a page."
        if table["estimate"].any()
        else "No cheese reached the wheel."
    )
    return Finding(sentence, table, lambda ax: charts.bars(ax, table, "cause", "Cheese a game", percent=False))


def carrying(result: Played) -> Finding:
    """Whether picking Crumbles up is worth the cheese that his cries put on the wheel."""
    runs = {name: result.rerun(policy=policy).games for name, policy in CARRYING.items()}
    table = pd.DataFrame(
        {"carrying": name, **share(games["won"])._asdict(), "pickups": games["pickups"].mean()}
        for name, games in runs.items()
    )
    never, in_water, chosen, always = (games["won"] for games in runs.values())
    need = intervals.difference(never, chosen)
    sentence = (
        f"Carrying is {'worth it' if need.low > 0 else 'not detectably worth it'}: mice who never carry win "
        f"{share(never).percent()}, and those who carry only out of water {share(in_water).percent()}. Carrying on "
        f"land too changes that by {intervals.difference(in_water, chosen).points()} when it seems to pay, and by "
        f"{intervals.difference(in_water, always).points()} when done whenever it gains ground."
    )
    return Finding(
        sentence,
        table,
        lambda ax: charts.bars(ax, table, "carrying", "Games won by tactician"),
        size=(7.5, 2.6),
        detail="Crumbles cannot climb out of water by himself, and the bundled maps put him in it on both routes.",
    )


def parties(result: Played) -> Finding:
    """Every legal party, ranked."""
    legal = (
        [hero.name for hero in party]
        for party in itertools.combinations(result.dials["heroes"], MICE)
        if any(HANDY & set(hero.classes) for hero in party)
    )
    names = list(itertools.islice(legal, MOST_PARTIES + 1))
    if len(names) > MOST_PARTIES:
        raise InputError(f'These heroes make over {MOST_PARTIES} parties. Sweep the dial "party" over some of them.')
    runs = {", ".join(party): result.rerun(party=party).games for party in names}
    table = _ranking({name: games["won"] for name, games in runs.items()}, "party")
    best, worst, ties = table.iloc[0], table.iloc[-1], int((table["rank"] == 1).sum()) - 1
    tied = f", tied with {ties} other{'s' * (ties > 1)}" if ties else ""
    sentence = (
        f"Of {len(table)} legal parties, {best['party']} win most often, at {Estimate.in_row(best).percent()}{tied}; "
        f"{worst['party']} win least, at {Estimate.in_row(worst).percent()}."
        if ties < len(table) - 1
        else f"No legal party is detectably ahead of another; {best['party']} win {Estimate.in_row(best).percent()}."
    )
    shown = table.assign(party=table["party"] + "  (" + table["rank"].astype(str) + ")")
    return Finding(
        sentence,
        table,
        lambda ax: charts.bars(ax, shown, "party", "Games won (rank in brackets)"),
        size=(7.5, 1.2 + 0.28 * len(table)),
        detail="A rank is one more than the number of parties clearly ahead, so equal ranks are ties. "
        "Each hero starts with the one ability card in its table, which real players would choose. "
        f"Most of the heroes' numbers are unverified.{unfinished(runs.values())}",
    )


def wandering(result: Played) -> Finding:
    """Every strategy's win rate as Crumbles strays from the shortest path."""
    runs = {
        (name, wander): result.rerun(policy=name, wander=wander).games
        for name, wander in itertools.product(STRATEGIES, (0, 0.5, 1))
    }
    table = pd.DataFrame(
        {"strategy": name, "wander": wander, **share(games["won"])._asdict()} for (name, wander), games in runs.items()
    )
    straight, half, astray = (share(runs["tactician", wander]["won"]) for wander in (0, 0.5, 1))
    ranking = _ranking({name: runs[name, 1]["won"] for name in STRATEGIES}, "strategy")
    leaders = list(ranking[ranking["rank"] == 1]["strategy"])
    sentence = (
        f"Tactician wins {straight.percent()} when Crumbles follows the music, {half.percent()} when half his steps "
        f"are random and {astray.percent()} when all are; then {listed(leaders)} "
        f"{'tie for best' if len(leaders) > 1 else 'does best'}."
    )

    def draw(ax: Axes) -> None:
        charts.lines(ax, table, "wander", "Games won", by="strategy")
        ax.set_xticks([0, 0.5, 1])
        ax.set_xlabel("Share of Crumbles' steps that are random (wander)")

    return Finding(sentence, table, draw, detail=f"As printed, wander is 0.{unfinished(runs.values())}")
