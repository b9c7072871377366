"""Studies of the chapter itself: its settings, its clock, and how it is lost."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.games.cradle.intents import AIM
from sim.games.cradle.maps import title
from sim.games.cradle.studies.wording import STAND_INS, rate_bars
from sim.games.cradle.terms import Cause, Room
from sim.kit import Finding, InputError, Played, charts, intervals
from sim.kit.intervals import Estimate, share
from sim.kit.phrases import capital, listed, percent, points, unfinished

ENDINGS = {
    "out_of_time": "out of time",
    "crumbles_captured": "Crumbles captured",
    "swept_away": "Crumbles swept away",
    "party_captured": "party captured",
    "truncated": "unfinished",
}
REASONS = {
    "out_of_time": "time runs out",
    "crumbles_captured": "Crumbles loses his last cheese",
    "swept_away": "Crumbles is swept away",
    "party_captured": "all four mice are captured",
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


def _push(words: str, rates: pd.DataFrame) -> list[str]:
    """What a dial does from its least value to its greatest, if it has several. `rates` are indexed by its values."""
    if len(rates) < 2:
        return []
    least, most = rates.index.min(), rates.index.max()
    change = intervals.correlated_difference(Estimate.in_row(rates.loc[least]), Estimate.in_row(rates.loc[most]))
    span = f"{words} from {least} to {most}"
    if change.low <= 0 <= change.high:
        return [f"{span} makes no clear difference"]
    return [f"{span} {'adds' if change.low > 0 else 'costs'} {points(change.estimate)}"]


def _outline(ax: Axes, inside: Any) -> None:
    """A line round the cells of a heat map that are `inside`."""
    padded = np.pad(inside, 1)
    style: dict[str, Any] = {"color": charts.LIMIT, "linewidth": 2.5, "clip_on": False}
    for row, column in np.argwhere(padded[1:-1, 1:] != padded[1:-1, :-1]):
        ax.add_line(Line2D([column - 0.5] * 2, [row - 0.5, row + 0.5], **style))
    for row, column in np.argwhere(padded[1:, 1:-1] != padded[:-1, 1:-1]):
        ax.add_line(Line2D([column - 0.5, column + 0.5], [row - 0.5] * 2, **style))


def settings(
    result: Played,
    target: float | None = None,
    end_pages: Sequence[int] | None = None,
    cheese: Sequence[int] | None = None,
) -> Finding:
    """The win rate over end pages and Crumbles' starting cheese. With a target, the setting nearest to it."""
    page_given, cheese_given = result.dials["end_page"], result.dials["crumbles_cheese"]
    across = sorted({*range(4, 10), page_given}) if end_pages is None else list(dict.fromkeys(end_pages))
    up = sorted({*range(1, 7), cheese_given}) if cheese is None else list(dict.fromkeys(cheese))
    up = [amount for amount in up if amount <= result.dials["crumbles_limit"]]
    line = sum(AIM) / 2 if target is None else target
    if not (0 <= line <= 1 and across and up):
        raise InputError("Give a target from 0 to 1, an end page, and an amount of cheese that Crumbles can hold.")
    swept = result.analyse("sweep", {"crumbles_cheese": up, "end_page": across}, len(result.games), metric="won")
    table = swept.table.query("metric == 'won'")[["end_page", "crumbles_cheese", *Estimate._fields]]
    table = table.reset_index(drop=True)
    rates = table["estimate"]
    table["printed"] = (table["end_page"] == 6) & (table["crumbles_cheese"] == 3)
    table["given"] = (table["end_page"] == page_given) & (table["crumbles_cheese"] == cheese_given)
    table["reaches_target"] = rates >= line

    def draw(ax: Axes) -> None:
        charts.heat_map(ax, table, "end_page", "crumbles_cheese", "Games won")
        ax.set(xlabel="End page", ylabel="Crumbles' starting cheese")
        inside = rates.between(*AIM) if target is None else table["reaches_target"]
        _outline(ax, inside.to_numpy().reshape(len(up), len(across)))
        if table["given"].any():
            corner = (across.index(page_given) - 0.44, up.index(cheese_given) - 0.44)
            ax.add_patch(Rectangle(corner, 0.88, 0.88, fill=False, edgecolor=charts.INK, linewidth=2))
        outlined = "within the aim" if target is None else f"{target:.0%} or more"
        ax.set_title(f"Black: as it stands. Orange: {outlined}.", fontsize=9, color=charts.GREY)

    sentence = f"Over these settings the mice win from {percent(rates.min())} to {percent(rates.max())} of games"
    sentence += "".join(f", and {percent(rate)} as it stands" for rate in rates[table["given"]]) + "."
    page_held = min(across, key=lambda page: abs(page - page_given))
    cheese_held = min(up, key=lambda amount: abs(amount - cheese_given))
    pushes = _push("moving the end page", table[table["crumbles_cheese"] == cheese_held].set_index("end_page"))
    pushes += _push(
        "raising Crumbles' starting cheese", table[table["end_page"] == page_held].set_index("crumbles_cheese")
    )
    if pushes:
        sentence += f" {capital(', and '.join(pushes))}."
    if target is not None:
        nearest = table.loc[(rates - target).abs().idxmin()]
        sentence += (
            f" Nearest to {target:.0%} is page {nearest['end_page']} with {nearest['crumbles_cheese']} cheese, "
            f"at {percent(nearest['estimate'])}."
        )
    detail = (
        f"Every cell plays the same deals. The page is moved at {cheese_held} cheese, and the cheese at page "
        f"{page_held}. {STAND_INS} {swept.detail}"
    )
    return Finding(sentence, table, draw, size=(7.5, 4.6), detail=detail)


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
        ax.set(xlabel="The hourglass's page at the finish", ylabel="Share of all games")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))

    wins = games[games["won"]]
    sentence = "No game was won."
    if len(wins):
        early, late = (int(page) for page in wins["page"].quantile([0.1, 0.9], interpolation="nearest"))
        sentence = (
            f"Most wins come on {f'page {early}' if early == late else f'pages {early} to {late}'}, with the end "
            f"marker starting on page {limit}. Of the wins, {percent((wins['end_marker'] - wins['page'] == 1).mean())} "
            "have no page to spare."
        )
    detail = "The end marker moves a page when Crumbles leaves the Drain Pipe, and for any achievements in play."
    return Finding(sentence, table, draw, detail=detail + unfinished([games]))


def _commonest(values: pd.Series) -> pd.Series:
    """The share of the commonest value, and of any others that it is not clearly ahead of."""
    shares = values.astype(str).value_counts(normalize=True)
    top = values == shares.index[0]
    return shares[
        [name == shares.index[0] or intervals.difference(values == name, top).low <= 0 for name in shares.index]
    ]


def losses(result: Played) -> Finding:
    """Where games are lost, and how."""
    games = result.games
    lost = games[games["outcome"].isin(list(REASONS))]
    endings = [name for name in ENDINGS if name == "out_of_time" or (games["outcome"] == name).any()]
    rows = []
    for ending, room in itertools.product(endings, Room):
        ended = (games["last_room"] == room.name.lower()) & (games["outcome"] == ending)
        of_losses = ended.sum() / len(lost) if len(lost) and ending in REASONS else 0.0
        rows.append({"room": title(room), "ending": ENDINGS[ending], **share(ended)._asdict(), "of_losses": of_losses})
    table = pd.DataFrame(rows)

    def draw(ax: Axes) -> None:
        shares = table.pivot(index="room", columns="ending", values="of_losses")
        shares = shares.loc[shares.sum(axis=1).sort_values(kind="stable").index]
        left, handles, names = pd.Series(0.0, shares.index), [], []
        for ending in (ending for ending in REASONS if ending in endings):
            part = shares[ENDINGS[ending]]
            handles.append(ax.barh(shares.index, part, 0.7, left, color=charts.PALETTE[list(REASONS).index(ending)]))
            names.append(f"{ENDINGS[ending]} ({percent(part.sum())})")
            left = left + part
        ax.bar_label(handles[-1], [percent(total) for total in left], padding=4, fontsize=8.5)
        ax.set(xlabel="Share of lost games", xlim=(0, 1.2 * max(left.max(), 0.05)))
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        ax.xaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))
        ax.legend(handles, names, frameon=False, loc="lower left", bbox_to_anchor=(0, 1), fontsize=9)

    sentence = "No game was lost."
    if len(lost):
        how, where = _commonest(lost["outcome"]), _commonest(lost["last_room"])
        reasons = " or ".join(f"{REASONS[str(name)]} ({percent(part)} of losses)" for name, part in how.items())
        rooms = listed(f"the {title(Room[str(name).upper()])} ({percent(part)})" for name, part in where.items())
        place = f"More end in {rooms} than anywhere else" if len(where) == 1 else f"They end about as often in {rooms}"
        sentence = f"Games are most often lost because {reasons}. {place}."
    detail = (
        f"{len(lost):,} of {len(games):,} games were lost. The clock runs over the whole chapter, so the time may "
        f"have gone on an earlier tile.{unfinished([games], 'as neither won nor lost')}"
    )
    return Finding(sentence, table, draw, size=(7.5, 3.8), detail=detail)


def wheel(result: Played) -> Finding:
    """What fills the wheel, and how many pages it turns beside captures."""
    games = result.games
    cheese = {name: games[f"wheel_{cause.name.lower()}"] for cause, name in CAUSES.items()}
    total = sum(cheese.values())
    table = pd.DataFrame({"cause": name, **intervals.mean(each)._asdict()} for name, each in cheese.items())
    table = table.sort_values("estimate", ascending=False, kind="stable", ignore_index=True)
    shares = pd.DataFrame({"cause": name, **intervals.ratio(cheese[name], total)._asdict()} for name in table["cause"])
    table["share"] = shares["estimate"]
    if not table["estimate"].any():
        return Finding("No cheese reached the wheel.", table, lambda ax: charts.bars(ax, table, "cause", "Cheese"))
    sources = [f"{row.cause} ({percent(row.share)})" for row in table[table["share"] > 0][:3].itertuples()]
    sentence = (
        f"The wheel's cheese comes chiefly from {listed(sources)}. In an average game, surges turn "
        f"{games['surges'].mean():.1f} pages and captures {games['captures'].mean():.1f}."
    )
    return Finding(
        sentence,
        table,
        lambda ax: rate_bars(ax, shares, "cause", "Share of the wheel's cheese"),
        detail=f"An average game puts {sum(table['estimate']):.1f} cheese on the wheel.{unfinished([games])}",
    )
