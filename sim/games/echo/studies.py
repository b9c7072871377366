"""The questions that only Echo raises. Each takes a result and gives a finding."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.games.echo.dials import Band
from sim.kit import Finding, InputError, Played, charts, intervals

TABLES = {"weak": 0.6, "middling": 0.75, "strong": 0.9}
NIGHTS = ("calm", "stormy")
PAIRS_SHOWN = 10


def _bands(result: Played) -> list[Band]:
    return sorted(result.dials["bands"], key=lambda band: band.low)


def _span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}–{high}"


def _meaning_of_won(result: Played) -> str:
    top = " or ".join(f'"{band.name}"' for band in _bands(result)[-result.dials["winning_bands"] :])
    return f"The rulebook has no win. Here a table has won if its score is {top}."


def bands(result: Played) -> Finding:
    """Where weak, middling and strong tables land on each night."""
    rows, won = [], {}
    for night, (name, accuracy) in itertools.product(NIGHTS, TABLES.items()):
        played = result.rerun(night=night, accuracy=accuracy)
        won[night, name] = intervals.share(played.games["won"])
        rows += [
            {
                "night": night,
                "table": name,
                "accuracy": accuracy,
                "band": band.name,
                "stars": _span(band.low, band.high),
            }
            | intervals.share(played.games["band"] == band.name)._asdict()
            for band in _bands(played)
        ]
    table = pd.DataFrame(rows)

    def draw(ax: Axes) -> None:
        names = list(dict.fromkeys(table["band"]))
        groups = list(table.groupby(["night", "table", "accuracy"], sort=False))
        places = [place + 0.5 * (place >= len(TABLES)) for place in range(len(groups))]
        for place, (_, shares) in zip(places, groups, strict=True):
            charts.stacked(ax, place, shares, [names.index(name) for name in shares["band"]], len(names))
        ax.set_yticks(places, [f"{night.title()}, {name} ({accuracy:.0%})" for (night, name, accuracy), _ in groups])
        ax.invert_yaxis()
        ax.set_xlabel("Share of games (in brackets: how often one listener alone is right)")
        spans = table.drop_duplicates(["band", "night"]).groupby("band", sort=False)["stars"].agg(" / ".join)
        charts.stacked_legend(ax, [f"{name}: {spans[name]}" for name in names], "Stars, Calm / Stormy")

    weak, middling, strong = (won["calm", name] for name in TABLES)
    sentence = (
        f"On a Calm night, {weak.percent()} of weak tables reach a winning band, {middling.percent()} of middling "
        f"ones and {strong.percent()} of strong ones; on a Stormy night, {won['stormy', 'middling'].percent()} of "
        "middling tables do."
    )
    widest = ((table["high"] - table["low"]) / 2).max()
    detail = f"{_meaning_of_won(result)} Each share is known to ±{100 * widest:.1f} points or better."
    return Finding(sentence, table, draw, size=(8.5, 3.8), detail=detail)


def _score_shares(result: Played) -> pd.DataFrame:
    score = result.games["score"]
    top = max(int(score.max()), _bands(result)[-1].low)
    return pd.DataFrame([{"score": stars, **intervals.share(score == stars)._asdict()} for stars in range(top + 1)])


def _draw_scores(ax: Axes, shares: pd.DataFrame, printed: list[Band]) -> None:
    shades = charts.shades(len(printed))
    colours = [shades[sum(band.low <= stars for band in printed) - 1] for stars in shares["score"]]
    errors = [shares["estimate"] - shares["low"], shares["high"] - shares["estimate"]]
    ax.bar(shares["score"], shares["estimate"], yerr=errors, color=colours, ecolor=charts.INK, capsize=2)
    charts.stacked_legend(ax, [f"{band.name}: {_span(band.low, band.high)}" for band in printed], "Bands")
    ax.set(xlabel="Score (stars)", ylabel="Share of games")
    ax.xaxis.set_major_locator(MaxNLocator(15, integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1.0))


def scores(result: Played) -> Finding:
    """The spread of scores against the bands."""
    table, games = _score_shares(result), result.games
    usual = games["band"].mode()[0]
    sentence = (
        f"A table scores {intervals.mean(games['score']).number(2, 'stars')} on average, and the commonest band is "
        f'"{usual}", with {intervals.share(games["band"] == usual).percent()} of games.'
    )
    return Finding(sentence, table, lambda ax: _draw_scores(ax, table, _bands(result)))


def stormy(result: Played) -> Finding:
    """Stormy against Calm, with its three causes added one at a time."""
    calm = result.rerun(night="calm").games
    steps = {
        "Its track, tiles and bands": result.rerun(night="stormy", reveal_helps=False, two_card_penalty=0).games,
        "The first reveal": result.rerun(night="stormy", two_card_penalty=0).games,
        "Remembering two clues": result.rerun(night="stormy").games,
    }
    chain = itertools.pairwise([calm, *steps.values()])
    effects = {name: intervals.difference(a["won"], b["won"]) for name, (a, b) in zip(steps, chain, strict=True)}
    night = steps["Remembering two clues"]
    total = effects["All together"] = intervals.difference(calm["won"], night["won"])
    table = pd.DataFrame(effects.values()).assign(cause=list(effects))
    perfect = [intervals.share(games["band"] == games["band"].cat.categories[-1]) for games in (calm, night)]
    verdict = "harder" if total.high < 0 else "easier" if total.low > 0 else "not detectably harder"
    sentence = (
        f"Stormy is {verdict}: the win rate moves by {total.points()}, where "
        f"the assumed cost of remembering two clues alone is {effects['Remembering two clues'].points()}; the top band "
        f"goes from {perfect[0].percent()} of games to {perfect[1].percent()}."
    )
    label = "Change in the win rate from Calm to Stormy (points)"
    return Finding(
        sentence,
        table,
        lambda ax: charts.changes(ax, table, "cause", label),
        size=(7.5, 2.6),
        detail=_meaning_of_won(result),
    )


def tile_luck(result: Played) -> Finding:
    """The share of the score's variance that is left once the number of right guesses is known."""
    games = result.games
    score = games["score"].astype(float)
    luck = intervals.ratio(
        (score - score.groupby(games["correct"]).transform("mean")) ** 2, (score - score.mean()) ** 2
    )
    rows = [
        {"correct": correct, "score": stars, **intervals.share(same == stars)._asdict()}
        for correct, same in games["score"].groupby(games["correct"])
        for stars in sorted(same.unique())
    ]
    table = pd.DataFrame(rows)

    def draw(ax: Axes) -> None:
        common = table[table["n"] >= min(100, table["n"].max())]
        ax.scatter(common["correct"], common["score"], s=260 * common["estimate"], alpha=0.85, linewidths=0)
        for row in common.itertuples():
            text = f"{row.estimate:.0%} ±{50 * (row.high - row.low):.0f}"
            ax.annotate(text, (row.correct, row.score), (10, -3), textcoords="offset points", fontsize=7.5)
        for band in _bands(result)[1:]:
            charts.limit(ax, band.name, y=band.low - 0.5)
        ax.set(xlabel="Right guesses", ylabel="Score (stars)")
        ax.margins(x=0.14, y=0.08)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))

    swing = int(table.groupby("correct")["score"].agg(np.ptp).max())
    sentence = (
        f"The order of the Treasure tiles makes {luck.percent()} of the variance in score, and tables with the same "
        f"number of right guesses finished up to {swing} stars apart."
        if score.std() > 0
        else "Every game had the same score, so the order of the Treasure tiles made no difference."
    )
    detail = "Each dot is the chance of that score, given that many right guesses. Rare counts are not drawn."
    return Finding(sentence, table, draw, size=(7.5, 4.2), detail=detail)


def confusions(result: Played) -> Finding:
    """How often one card is taken for another, when they are dealt together and one of them is the secret."""
    events = result.events(40_000)
    guesses = events[events["event"].isin(["right", "wrong"])][["game", "turn", "card", "guess"]]
    beside = events[events["event"] == "deal"][["game", "turn", "card"]].rename(columns={"card": "other"})
    chances = guesses.merge(beside, on=["game", "turn"]).query("card != other")
    chances = chances.assign(
        mistaken=chances["guess"] == chances["other"],
        one=chances["card"].where(chances["card"] < chances["other"], chances["other"]),
        two=chances["other"].where(chances["card"] < chances["other"], chances["card"]),
    )
    # Choosing the worst pairs on the games that also measure them would overstate them.
    choosing, measuring = (
        half.groupby(["one", "two"])["mistaken"].agg(["sum", "size"])
        for half in (chances[chances["game"] % 2 == 0], chances[chances["game"] % 2 == 1])
    )
    worst = (choosing["sum"] / (choosing["size"] + 10)).nlargest(PAIRS_SHOWN).index
    counts = measuring.reindex(worst, fill_value=0)
    table = pd.DataFrame(
        [intervals.rate(hits, int(n)) for hits, n in counts.to_numpy()], columns=intervals.Estimate._fields
    )
    table = table.assign(pair=[f"{one} and {two}" for one, two in worst]).sort_values("estimate", ascending=False)
    typical = intervals.ratio(*chances.groupby("game")["mistaken"].agg(["sum", "size"]).to_numpy().T)
    sentence = "No two different cards were dealt together."
    if len(table):
        first = table.iloc[0]
        sentence = (
            f"Among the most confused cards are {first['pair']}: dealt together, one is taken for the other "
            f"{intervals.Estimate.in_row(first).percent()} of the time, "
            f"against {typical.percent()} for any two cards."
        )

    def draw(ax: Axes) -> None:
        charts.bars(ax, table, "pair", "Guesses that name the wrong one of the two")
        charts.limit(ax, "any two cards", x=typical.estimate)

    detail = "Pairs are chosen on half of the games and measured on the other half. They follow from the card table."
    return Finding(sentence, table.reset_index(drop=True), draw, size=(7.5, 4.2), detail=detail)


def band_cuts(result: Played, spread: tuple[float, ...] = (0.15, 0.35, 0.35, 0.15)) -> Finding:
    """The cuts whose shares of games, lowest band first, come nearest to a wanted spread."""
    shares, score = _score_shares(result), result.games["score"]
    if len(spread) < 2 or min(spread) <= 0 or abs(sum(spread) - 1) > 1e-6 or len(spread) > len(shares):
        raise InputError(f"spread: give 2 to {len(shares)} shares that sum to 1, as in (0.15, 0.35, 0.35, 0.15).")
    below = np.concatenate([[0], shares["estimate"].cumsum()])
    # For each score that the next band could start at: the least squared miss so far, and the cuts that gave it.
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, (0,))}
    for wanted in spread:
        best = {
            end: min(
                (miss + (below[end] - below[at] - wanted) ** 2, (*cuts, end))
                for at, (miss, cuts) in best.items()
                if at < end
            )
            for end in range(min(best) + 1, len(below))
        }
    spans = [(low, end - 1) for low, end in itertools.pairwise(best[len(shares)][1])]
    table = pd.DataFrame(
        {"stars": _span(*span), "wanted": wanted, **intervals.share(score.between(*span))._asdict()}
        for span, wanted in zip(spans, spread, strict=True)
    )

    def draw(ax: Axes) -> None:
        _draw_scores(ax, shares, _bands(result))
        for low, _ in spans[1:]:
            charts.limit(ax, "cut", x=low - 0.5)

    now = ", ".join(_span(band.low, band.high) for band in _bands(result))
    sentence = (
        f"For a spread of {', '.join(f'{share:.0%}' for share in spread)} on a {result.dials['night'].title()} night, "
        f"the nearest bands are {', '.join(table['stars'])} (now {now}), which get "
        f"{', '.join(f'{share:.0%}' for share in table['estimate'])} of games."
    )
    widest = ((table["high"] - table["low"]) / 2).max()
    detail = f"Each share is known to ±{100 * widest:.1f} points. The wanted spread is an example; pass your own."
    return Finding(sentence, table, draw, detail=detail)
