"""How the rows of one table reached the players in a batch's games: who was dealt them, offered them and kept them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.kit.declaring.intents import InPlay
from sim.kit.declaring.rows import name_key

NOBODY = -1
DRAFTED, MARKET, SUPPLY = "drafted", "market", "supply"

ARRIVAL = np.dtype([(name, np.int32) for name in ("game", "row", "first", "holder")])
"""A copy comes into play. `first` is the seat that chance gave it to, and `holder` the one that ends up with it."""
USE = np.dtype([(name, np.int32) for name in ("game", "row")])
OFFER = np.dtype([(name, np.int32) for name in ("game", "row", "seat", "offered", "taken", "turn", "sought")])
"""How often a seat could take a row or leave it in one game, how often it took it, and the turn when it first did.

`sought` also counts the moves that asked for it in vain, as a losing bid does.
"""
_MOMENT = np.dtype([(name, np.int32) for name in ("game", "row", "seat", "turn")])


@dataclass(frozen=True)
class Following:
    """Asks for a batch's `holdings`. `kinds` are the kinds of move that take a row; with None they are surveyed."""

    table: str
    kinds: tuple[str, ...] | None = None


@dataclass
class Survey:
    """What the moves of some games did with a table's rows, by kind of move."""

    chosen: Counter[tuple[str, str]] = field(default_factory=Counter)  # by kind and route; "" if it took nothing
    unheld: Counter[str] = field(default_factory=Counter)  # first offers of a row to a seat that had none
    forced: int = 0  # games in which a seat's only move took a row
    copies: int = 0  # that were dealt, turned up or laid out
    unclaimed: int = 0  # of those
    counted_supplies: int = 0  # whose copies are not among those
    games: int = 0

    def merge(self, other: "Survey") -> None:
        for name, theirs in vars(other).items():
            setattr(self, name, getattr(self, name) + theirs)


@dataclass
class Holdings:
    """Arrays of ARRIVAL, USE and OFFER. Games count from the batch's first, and rows from the table's."""

    arrivals: Any
    uses: Any
    offers: Any
    survey: Survey = field(default_factory=Survey)


def denial(table: str, row: str, kinds: Sequence[str]) -> tuple[str, ...]:
    """What to add to a policy's `without`, so that it may not take a row by these kinds of move."""
    return tuple(f"{table}[{row}]@{kind}" for kind in kinds)


def denied_rows(without: Sequence[str]) -> dict[str, set[tuple[str, str]]]:
    """The reverse of `denial`: for each table, the pairs of a kind and a row."""
    found: dict[str, set[tuple[str, str]]] = {}
    for cell, sign, kind in (each.rpartition("]@") for each in without):
        if sign:
            table, _, row = cell.partition("[")
            found.setdefault(table, set()).add((kind, row))
    return found


def holdings_of(plan: Plan, batch: Batch, table: str) -> Holdings:
    """As the engine followed them; or else from the events that the game lists in `in_play`."""
    if isinstance(batch.holdings, Holdings):
        return batch.holdings
    dial: Any = plan.game.all_dials[table]
    places = {name_key(name): place for place, name in enumerate(dial.row_names(plan.values[table]))}
    in_play = plan.game.in_play.get(table, InPlay({}))
    listed = (*in_play.seen, *in_play.used, *in_play.offered)
    names = {event: event if isinstance(event, str) else event.name.lower() for event in listed}
    events = batch.events.frame(only=names.values()) if batch.events and in_play.seen else None

    def noted(wanted: Any, layout: Any) -> Any:
        parts = [np.zeros(0, layout)]
        for event, column in wanted.items() if events is not None else ():
            assert events is not None
            if column not in events:
                continue  # an engine may give a column only where some event has it
            found = events[events["event"] == names[event]]
            codes, labels = found[column].factorize()
            part = np.zeros(len(found), layout)
            part["game"] = found["game"].to_numpy() - batch.first
            part["row"] = np.array([*(places.get(name_key(label), -1) for label in labels), -1])[codes]
            for name in layout.names[2:]:
                part[name] = found["turn" if name == "turn" else "seat"].fillna(NOBODY).to_numpy(int)
            parts.append(part[part["row"] >= 0])
        return np.concatenate(parts)

    offers = np.zeros(0, OFFER)
    if in_play.offered:
        offers = _offers(noted(in_play.offered, _MOMENT), noted(in_play.seen, _MOMENT))
    return Holdings(noted(in_play.seen, ARRIVAL), noted(in_play.used, USE), offers)


def _offers(offered: Any, seen: Any) -> Any:
    """A row that a seat comes to hold, in a game where it was offered it, counts as taken."""
    offered = offered[offered["seat"] != NOBODY]
    both = np.concatenate([offered, seen])
    keys, places = np.unique(np.column_stack([both["game"], both["row"], both["seat"]]), axis=0, return_inverse=True)
    of_offers, of_takes = np.split(places.ravel(), [len(offered)])
    offers, turns = np.zeros(len(keys), OFFER), np.full(len(keys), np.iinfo(np.int32).max)
    np.minimum.at(turns, of_takes, seen["turn"])
    offers["game"], offers["row"], offers["seat"] = keys.T
    offers["offered"] = np.bincount(of_offers, minlength=len(keys))
    offers["taken"] = offers["sought"] = np.minimum(np.bincount(of_takes, minlength=len(keys)), offers["offered"])
    offers["turn"] = np.where(offers["taken"], turns, 0)
    return offers[offers["offered"] > 0]
