"""The studies that set the scenario's night beside another."""

import contextlib
import itertools
from collections.abc import Collection
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes

from sim.games.echo.components import stack_of
from sim.games.echo.dials import DATA, Dials, seven_rounds, six_rounds
from sim.games.echo.intents import AUDIENCES
from sim.games.echo.studies import bands_of, meaning_of_won, span, winning_names
from sim.kit import Finding, InputError, Played, charts, intervals
from sim.kit.declaring.dials import declared
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, listed, percent, unfinished

PRINTED_BANDS = 4
TABLES = {"children": "weak", "family": "middling", "experts": "strong"}
PEOPLE = {"children": "children", "family": "families", "experts": "experts"}


class Night(NamedTuple):
    name: str
    played: Played
    caveat: str = ""  # what was set aside to play it, to follow its name in a sentence


def _made_for_one_night(given: Dials, other: str) -> list[str]:
    """The tables that do not tell the two nights apart, and so were made for the scenario's own."""
    own, theirs = (stack_of(given.treasures, given.sets, given.tile_nights, night) for night in (given.night, other))
    alike = {"bands": not all(band.night for band in given.bands), "treasures": own == theirs}
    return [table for table, same in alike.items() if same]


def _usual(tables: Collection[str], given: Dials) -> dict[str, Any]:
    changes: dict[str, Any] = {table: DATA / f"{table}.csv" for table in tables}
    if "treasures" in tables:
        changes |= {"sets": [], "tile_nights": []}
    if "bands" in tables and len(given.bands) != PRINTED_BANDS:
        changes["winning_bands"] = declared(Dials)["winning_bands"].default
    return changes


def _other_night(result: Played, night: str) -> Night:
    """The scenario on another night, with the usual track and tables wherever its own do not belong there."""
    given, other = Dials(result.dials), Dials({"night": night})
    track = six_rounds if given.track == six_rounds(given) else seven_rounds
    for more in ([], ["bands"], ["treasures"], ["bands", "treasures"]):
        tables = sorted({*_made_for_one_night(given, night), *more})
        with contextlib.suppress(InputError):
            played = result.rerun(night=night, track=track(other), **_usual(tables, given))
            set_aside = tables if given.track == track(given) else ["track", *tables]
            parts = listed(part.replace("treasures", "tiles") for part in set_aside)
            return Night(capital(night), played, f" (with its usual {parts}, not yours)" if parts else "")
    raise InputError(f"This scenario cannot be played on a {capital(night)} night. Add Noise cards.")


def _meaning_of_won(own: Night, *others: Night) -> str:
    differing = [night for night in others if winning_names(night.played) != winning_names(own.played)]
    elsewhere = [f"On a {night.name} night that is {winning_names(night.played)}." for night in differing]
    return " ".join([meaning_of_won(own.played), *elsewhere])


def _both_nights(result: Played) -> tuple[Night, Night]:
    """The scenario's own, then Stormy if that is Calm, and otherwise Calm."""
    night = result.dials["night"]
    return Night(capital(night), result), _other_night(result, "stormy" if night == "calm" else "calm")


def _won(played: Played) -> Estimate:
    return intervals.share(played.games["won"])


def bands(result: Played) -> Finding:
    """Where the scenario's table lands, and where children, families and experts would, on its night and another."""
    try:
        nights = list(_both_nights(result))
    except InputError:
        nights = [Night(capital(result.dials["night"]), result)]
    rows, won = [], {}
    for night, who in itertools.product(nights, ["as given", *AUDIENCES]):
        played = night.played.rerun(**AUDIENCES[who].dials) if who in AUDIENCES else night.played
        won[night.name, who] = _won(played)
        about = {"night": played.dials["night"], "table": TABLES.get(who, who), "audience": who}
        about["accuracy"] = pd.Series(played.dials["accuracy"]).mean()
        rows += [
            about
            | {"band": band.name, "stars": span(band.low, band.high), "rank": rank}
            | intervals.share(played.games["band"] == band.name)._asdict()
            for rank, band in enumerate(bands_of(played))
        ]
    table = pd.DataFrame(rows)

    # A table that is one of the audiences is told once, under that name.
    same = [who for who, each in AUDIENCES.items() if all(result.dials[k] == v for k, v in each.dials.items())]

    def draw(ax: Axes) -> None:
        names = [[band.name for band in bands_of(night.played)] for night in nights]
        # Shades stand for bands by name, so a night with other bands is left to the table.
        drawn = table if names[0] == names[-1] else table[table["night"] == result.dials["night"]]
        drawn = drawn[drawn["audience"] != "as given"] if same else drawn
        groups = list(drawn.groupby(["night", "audience"], sort=False))
        places = [place + 0.5 * (place > len(AUDIENCES) - len(same)) for place in range(len(groups))]
        for place, (_, shares) in zip(places, groups, strict=True):
            charts.stacked(ax, place, shares, shares["rank"], len(names[0]))
        ax.set_yticks(
            places, [charts.plain(f"{capital(night)}, {PEOPLE.get(str(who), who)}") for (night, who), _ in groups]
        )
        ax.invert_yaxis()
        ax.set_xlabel("Share of games")
        spans = drawn.drop_duplicates(["band", "night"]).groupby("band", sort=False)["stars"].agg(" / ".join)
        title = "Stars, " + " / ".join(map(capital, drawn["night"].unique()))
        charts.stacked_legend(ax, [f"{name}: {spans[name]}" for name in names[0]], title)

    own = nights[0].name
    others = listed(f"{percent(won[own, who])} for {people}" for who, people in PEOPLE.items() if who not in same)
    table_is = f"{PEOPLE[same[0]]} of {result.dials['players']}" if same else f"this table of {result.dials['players']}"
    sentence = (
        f"On a {own} night, {table_is} {'reach' if same else 'reaches'} {winning_names(result)} in "
        f"{percent(won[own, 'as given'])} of games. With other players, that is {others}."
    )
    for night in nights[1:]:
        wins = f"{PEOPLE[same[0]]} do so in" if same else "this table wins"
        sentence += f" On a {night.name} night{night.caveat}, {wins} {percent(won[night.name, 'as given'])}."
    widest = ((table["high"] - table["low"]) / 2).max()
    skills = listed(f"{each.dials['accuracy']:.0%} for {PEOPLE[who]}" for who, each in AUDIENCES.items())
    detail = (
        f"{_meaning_of_won(*nights)} One listener alone is assumed right {skills}. "
        f"Each share is known to ±{100 * widest:.1f} points or better.{unfinished([result.games])}"
    )
    return Finding(sentence, table, draw, size=(7, 3.8), detail=detail)


def _verdict(calm: Played, night: Played) -> str:
    change = intervals.difference(calm.games["won"], night.games["won"])
    return "harder" if change.high < 0 else "easier" if change.low > 0 else ""


def _under_other_penalties(calm: Played, night: Played, verdict: str) -> tuple[str, str]:
    """If the verdict fails at an end of the plausible cost of remembering: a clause that says so, and a sentence."""
    for penalty in declared(Dials)["two_card_penalty"].source.between or ():
        easy, hard = (each.rerun(two_card_penalty=penalty) for each in (calm, night))
        if (other := _verdict(easy, hard)) == verdict:
            continue
        turn = f"it is {other}" if not verdict else f"the finding reverses and it is {other}"
        cost = f"each further clue brings {penalty:.0%} more mistakes" if penalty else "it costs nothing"
        return (
            ", but that rests on the assumed cost of remembering several clues",
            f" If {cost}, which is plausible, {turn if other else 'there is no clear difference'}: "
            f"{percent(_won(hard))} against {percent(_won(easy))}.",
        )
    return "", ""


def stormy(result: Played) -> Finding:
    """Stormy, or a night of one's own, against Calm, with the three causes added one at a time."""
    nights = _both_nights(result)
    calm, night = sorted(nights, key=lambda each: each.played.dials["night"] != "calm")
    steps = {
        "Its track, tiles and bands": night.played.rerun(reveal_helps=False, two_card_penalty=0).games,
        "The first reveal": night.played.rerun(two_card_penalty=0).games,
        "Remembering two clues": night.played.games,
    }
    chain = itertools.pairwise([calm.played.games, *steps.values()])
    effects = {name: intervals.difference(a["won"], b["won"]) for name, (a, b) in zip(steps, chain, strict=True)}
    total = effects["All together"] = intervals.difference(calm.played.games["won"], night.played.games["won"])
    table = pd.DataFrame(effects.values()).assign(cause=list(effects))

    verdict = _verdict(calm.played, night.played)
    but, otherwise = _under_other_penalties(calm.played, night.played, verdict)
    sentence = (
        f"{night.name}{night.caveat} is {verdict or 'not clearly harder or easier'} than Calm{calm.caveat}{but}: "
        f"this table wins {percent(_won(night.played))} of games against {percent(_won(calm.played))}.{otherwise}"
    )
    top = [intervals.share(each.played.games["band"] == bands_of(each.played)[-1].name) for each in (calm, night)]
    detail = (
        f"{_meaning_of_won(*nights)} The win rate moves by {total.points()}. The top band goes from "
        f"{percent(top[0])} of games on Calm to {percent(top[1])}."
        f"{unfinished([calm.played.games, night.played.games])}"
    )
    label = f"Change in wins from Calm to {night.name} (points)"
    return Finding(
        sentence, table, lambda ax: charts.changes(ax, table, "cause", label), size=(6.5, 2.6), detail=detail
    )
