"""One game in words: its log by turn, and how it ended. Players count from 1."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.text import Annotation, Text

from sim.engines.columns import Batch, ColumnSpec
from sim.engines.plan import Plan
from sim.engines.standings import Standings
from sim.explorer.latest import DRAWING
from sim.kit.finding import Finding, picture_of
from sim.kit.phrases import counted, listed, rounded

BOARD_SIZE, SMALLEST_FONT = (8.4, 6.4), 9  # inches; points
PLAIN_OUTCOMES = ("won", "lost", "finished", "win", "loss", "truncated")

Turn = tuple[int, list[tuple[str, str]]]
"""A turn's number, and who did what."""


def who(seat: int, you: int | None = None) -> str:
    return f"Player {seat + 1}{' (you)' if seat == you else ''}"


def turns_of(plan: Plan, events: pd.DataFrame, you: int | None = None) -> list[Turn]:
    # A text that starts with a blank names its own subject. An empty one is there only to be drawn.
    named = {getattr(event, "name", event).lower() for event, text in plan.game.events.items() if text.startswith("{")}
    told = events.loc[events["text"] != "", ["turn", "seat", "event", "text"]].itertuples(index=False)
    turns = []
    for turn, rows in itertools.groupby(told, key=lambda each: each.turn):
        lines = [("" if pd.isna(each.seat) or each.event in named else who(each.seat, you), each.text) for each in rows]
        turns.append((turn, [line for line in lines if _as_done(line) not in lines]))
    return turns


def _as_done(line: tuple[str, str]) -> tuple[str, str] | None:
    """A choice such as "chooses play Knight" needs no line beside "plays Knight"."""
    choice = re.fullmatch(r"chooses (\w+) (.+)", line[1])
    return (line[0], f"{choice[1]}s {choice[2]}") if choice else None


def board_of(plan: Plan, events: pd.DataFrame, turn: int | None = None) -> bytes:
    """Empty if the game has no board. Games draw theirs for a page, so small lettering is enlarged for a screen."""
    if not (draw := plan.game.draw_replay) or events.empty:
        return b""
    with DRAWING:
        figure, _ = Finding(
            "", pd.DataFrame(), lambda ax: draw(ax, events, plan.dials, turn), size=BOARD_SIZE
        )._figure()
        for text in figure.findobj(Text):
            zoom = max(SMALLEST_FONT / float(text.get_fontsize()), 1)
            text.set_fontsize(zoom * float(text.get_fontsize()))
            if isinstance(text, Annotation) and text.anncoords == "offset points":
                text.xyann = zoom * text.xyann[0], zoom * text.xyann[1]
        return picture_of(figure, cropped=True)


@dataclass(frozen=True)
class Ending:
    """`facts` are the game's own columns, each with its label."""

    sentence: str
    facts: list[tuple[str, str]]


def ending_of(plan: Plan, game: Batch, you: int | None = None) -> Ending:
    """`game` is a batch of one."""
    specs = {spec.name: spec for spec in plan.columns}
    outcomes, standings = specs["outcome"].labels, Standings(plan.columns, game, plan.seats)
    outcome, winners = outcomes[game["outcome"][0]], [seat for seat in range(plan.seats) if standings.won[0][seat]]
    if outcome == "truncated":
        result = "The game is stopped unfinished"
    elif not plan.competitive:
        result = f"The game is {'won' if winners else 'lost'}"
    elif standings.draw[0]:
        result = "It is a draw"
    elif plan.seats == 1:
        result = "The game ends" if "winner" in specs else f"The game is {'won' if winners else 'lost'}"
    elif winners == [you]:
        result = "You win"
    else:
        result = f"{listed(who(seat, you) for seat in winners)} {'wins' if len(winners) == 1 else 'win together'}"
    is_told = outcome not in PLAIN_OUTCOMES and len(outcomes) > 2
    how = f" The ending: {outcome.replace('_', ' ')}." if is_told else ""
    return Ending(f"{result} after {counted(int(game['turns'][0]), 'turn')}.{how}", list(_facts(plan, game, you)))


def label_of(spec: ColumnSpec) -> str:
    return (spec.label or spec.stem.replace("_", " ")).removeprefix("the ")


def _facts(plan: Plan, game: Batch, you: int | None) -> Iterator[tuple[str, str]]:
    own = [spec for spec in plan.columns if spec.stem not in ("outcome", "turns", "won", "winner")]
    for _, group in itertools.groupby(own, key=lambda spec: spec.stem):
        said = [(spec, words) for spec in group if (words := value_in_words(spec, game[spec.name][0]))]
        if said:
            spec, each = (
                said[0][0],
                [words if spec.seat is None else f"{who(spec.seat, you)}: {words}" for spec, words in said],
            )
            # A rate's label speaks of many games.
            yield (
                spec.stem.replace("_", " ") if spec.kind == "rate" else label_of(spec),
                " · ".join(each).replace("_", " "),
            )


def value_in_words(spec: ColumnSpec, value: Any) -> str:
    """Empty where the game has no value."""
    if pd.isna(value) or (value < 0 and (spec.optional or spec.kind == "category")):
        return ""
    if spec.kind == "category":
        return spec.labels[int(value)]
    return (
        ("yes" if value else "no") if spec.kind == "rate" else f"{value:,}" if spec.kind == "whole" else rounded(value)
    )
