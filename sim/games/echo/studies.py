"""The studies of one night's scores and cards. Each takes a result and gives a finding."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from sim.games.echo.components import in_order
from sim.games.echo.dials import Band
from sim.games.echo.intents import CANDIDATES
from sim.kit import Finding, InputError, Played, charts, intervals
from sim.kit.best_player import best_of
from sim.kit.phrases import amount, capital, counted, listed, percent, unfinished

PAIRS_SHOWN = 10
MOST_DEALS = 5_000  # for tile luck, which plays each a dozen times
FAR_MISS = 0.15  # between a band's share of games and the one wanted
MOSTLY, PARTLY = 0.5, 0.2  # shares of the spread in scores


def bands_of(result: Played) -> list[Band]:
    return in_order(result.dials["bands"])


def span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low} to {high}" if low < 0 else f"{low}–{high}"


def winning_names(result: Played) -> str:
    return " or ".join(f'"{band.name}"' for band in bands_of(result)[-result.dials["winning_bands"] :])


def meaning_of_won(result: Played) -> str:
    return f"The rulebook has no win. Here a table has won if its score is {winning_names(result)}."


def _score_shares(result: Played) -> pd.DataFrame:
    score = result.games["score"]
    top = max(int(score.max()), bands_of(result)[-1].low)
    every = range(min(int(score.min()), 0), top + 1)
    return pd.DataFrame([{"score": stars, **intervals.share(score == stars)._asdict()} for stars in every])


def _draw_scores(ax: Axes, shares: pd.DataFrame, printed: list[Band]) -> None:
    shades = charts.shades(len(printed))
    colours = [shades[sum(band.low <= stars for band in printed[1:])] for stars in shares["score"]]
    errors = [shares["estimate"] - shares["low"], shares["high"] - shares["estimate"]]
    ax.bar(shares["score"], shares["estimate"], yerr=errors, color=colours, ecolor=charts.INK, capsize=2)
    charts.stacked_legend(ax, [f"{band.name}: {span(band.low, band.high)}" for band in printed], "Bands")
    ax.set(xlabel="Score (stars)", ylabel="Share of games")
    ax.xaxis.set_major_locator(MaxNLocator(15, integer=True))
    ax.yaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")


def scores(result: Played) -> Finding:
    """The spread of scores against the bands."""
    table, games = _score_shares(result), result.games
    usual = games["band"].mode()[0]
    average = intervals.mean(games["score"])
    sentence = (
        f"On a {capital(result.dials['night'])} night this table averages {amount(average, 'star')}, and its commonest "
        f'band is "{usual}", in {percent(intervals.share(games["band"] == usual))} of games.'
    )
    detail = f"The average is {average.number(2, 'stars')}.{unfinished([games])}"
    return Finding(
        sentence, table, lambda ax: _draw_scores(ax, table, bands_of(result)), size=(6.5, 3.4), detail=detail
    )


def tile_luck(result: Played) -> Finding:
    """The share of the score's variance that would go if the order of the Treasure tiles were fixed."""
    games = result.games
    tiles = result.analyse("luck", min(len(games), MOST_DEALS), metric="score").table.loc["treasures"]
    luck = intervals.Estimate(tiles["total"], tiles["total_low"], tiles["total_high"], len(games))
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
        for band in bands_of(result)[1:]:
            charts.limit(ax, band.name, y=band.low - 0.5)
        ax.set(xlabel="Right guesses", ylabel="Score (stars)")
        ax.margins(x=0.14, y=0.08)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))

    swing = int(table.groupby("correct")["score"].agg(np.ptp).max())
    sentence = "Every game had the same score, so the order of the Treasure tiles made no difference."
    detail = "Each dot is the chance of that score, given that many right guesses. Rare counts are not drawn."
    if games["score"].std() > 0 and not np.isnan(luck.estimate):
        verdict = (
            "decides most" if luck.estimate > MOSTLY else "decides part" if luck.estimate > PARTLY else "decides little"
        )
        sentence = (
            f"Tile luck {verdict} of the score: the order of the Treasure tiles makes {percent(luck)} of its spread. "
            f"Tables with the same number of right guesses finished up to {counted(swing, 'star')} apart."
        )
        detail += f" The spread is the variance, of which the tiles make {luck.percent()}."
        detail += ' That counts in full what they do together with the guesses, as "total" does in the luck analysis.'
    return Finding(sentence, table, draw, size=(6.5, 4.2), detail=detail)


def tiles(result: Played) -> Finding:
    """The stars that each kind of Treasure tile adds to a night, with all its copies together."""
    rows = result.analyse("components", "treasures", metric="score", games=max(1, len(result.games) // 8)).table
    never = [f'"{name}"' for name in rows.index[rows["verdict"] == "never in play"]]
    table = rows.loc[rows["verdict"] != "never in play", ["effect", "low", "high", "n"]].dropna().astype(float)
    table = table.rename(columns={"effect": "estimate"}).sort_values("estimate", ascending=False)
    table = table.rename_axis("tile").reset_index()
    sentence = "No kind of tile can be measured by leaving it out."
    if len(table):
        *others, least = (intervals.Estimate.in_row(row) for _, row in table.iterrows())
        adds = f"{'add' if least.estimate >= 0 else 'take off'} {amount(abs(least.estimate), 'star')} a night"
        sentence = f'The "{table["tile"].iloc[-1]}" tiles together {adds}'
        if others and all(intervals.correlated_difference(least, each).low > 0 for each in others):
            sentence += ", less than any other kind"
        elif others:
            sentence += ", and no kind clearly adds less"
        sentence += "."
    if never:
        sentence += (
            f" On a {capital(result.dials['night'])} night, nobody draws {listed(never).replace(' and ', ' or ')}."
        )
    detail = (
        "Each kind is measured on the same deals with all its copies and with none. Other tiles then take their places."
    )
    shown = table.assign(tile=table["tile"].map(capital))
    return Finding(
        sentence,
        table,
        lambda ax: charts.bars(ax, shown, "tile", "Stars added to a night, by all copies", percent=False),
        size=(6.5, 1.3 + 0.4 * len(table)),
        detail=detail,
    )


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
    table = table.assign(pair=[f"{one} and {two}" for one, two in worst]).sort_values("low", ascending=False)
    table = table[table["n"] > 0]
    typical = intervals.ratio(*chances.groupby("game")["mistaken"].agg(["sum", "size"]).to_numpy().T)
    sentence = "No two different cards were dealt together."
    if len(table):
        first = table.iloc[0]
        sentence = (
            f"Among the most confused cards are {first['pair']}: dealt together, one is taken for the other "
            f"{percent(intervals.Estimate.in_row(first))} of the time, against {percent(typical)} for any two cards."
        )
        if not typical.estimate:
            sentence = "No card was ever taken for another."
        elif not first["low"] > typical.high:
            sentence = "Cannot tell yet which cards are most confused: no pair stands out. Play more games."

    def draw(ax: Axes) -> None:
        charts.bars(ax, table, "pair", "Guesses that name the wrong one")
        charts.limit(ax, "any two cards", x=typical.estimate)

    detail = (
        "Pairs are chosen on half of the games and measured on the other half. They follow from the card table, so the "
        "bundled stand-ins say nothing of the real deck."
    )
    return Finding(sentence, table.reset_index(drop=True), draw, size=(6.5, 4.2), detail=detail)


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
    least = int(shares["score"].iloc[0])
    spans = [(least + low, least + end - 1) for low, end in itertools.pairwise(best[len(shares)][1])]
    table = pd.DataFrame(
        {"stars": span(*ends), "wanted": wanted, **intervals.share(score.between(*ends))._asdict()}
        for ends, wanted in zip(spans, spread, strict=True)
    )

    def draw(ax: Axes) -> None:
        _draw_scores(ax, shares, bands_of(result))
        for low, _ in spans[1:]:
            charts.limit(ax, "cut", x=low - 0.5)

    now, found = listed(span(band.low, band.high) for band in bands_of(result)), listed(table["stars"])
    kept = [band.low for band in bands_of(result)[1:]] == [low for low, _ in spans[1:]]
    advice = f"Keep the bands at {now} stars" if kept else f"Cut the bands at {found} stars, not {now}"
    sentence = (
        f"{advice}, to come nearest to {listed(map(percent, spread))} of this table's games on a "
        f"{capital(result.dials['night'])} night. They get {listed(map(percent, table['estimate']))}."
    )
    if (table["estimate"] - table["wanted"]).abs().max() > FAR_MISS:
        sentence = (
            f"No cuts come near {listed(map(percent, spread))} of this table's games, as its scores are too bunched. "
            f"The nearest, {found} stars, get {listed(map(percent, table['estimate']))}."
        )
    widest = ((table["high"] - table["low"]) / 2).max()
    detail = f"Each share is known to ±{100 * widest:.1f} points. The wanted spread is an example."
    return Finding(sentence, table, draw, size=(6.5, 3.4), detail=detail)


def best_player(result: Played) -> Finding:
    """The best of the candidates in intents.py, hearing as well as the scenario's players do, against those."""
    return best_of(result, CANDIDATES, "score", unit="star")
