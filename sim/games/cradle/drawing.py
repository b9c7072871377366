"""A replay on the map of its tile: where everyone stood after a turn, and how they got there."""

import collections
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from sim.games.cradle.components import SpaceRow
from sim.games.cradle.dials import Dials
from sim.games.cradle.maps import title
from sim.games.cradle.setup import party_of
from sim.games.cradle.terms import Mark, Room
from sim.kit import InputError, charts

MOUSE, MINION, CRUMBLES = charts.PALETTE[0], charts.PALETTE[6], charts.PALETTE[1]
WATER, YELLOW, RED = "#CDE8F7", "#D9C400", charts.LIMIT
CORNERS = ((-1, 1), (1, 1), (-1, -1), (1, -1), (0, -2), (0, 2), (-2, 0), (2, 0))
GONE = ("leave", "swept_off", "captured", "removed")


@dataclass
class Scene:
    room: str = ""
    page: int = 1
    end_marker: int = 0
    wheel: int = 0
    cheese: int = 0
    places: dict[str, str] = field(default_factory=dict)
    down: set[str] = field(default_factory=set)
    traps: set[str] = field(default_factory=set)
    steps: list[tuple[str, str, str]] = field(default_factory=list)  # who, from, to; in the last turn


def scene_after(events: pd.DataFrame, dials: Dials, turn: int) -> Scene:
    scene = Scene(cheese=dials.crumbles_cheese)
    for event in events[events["turn"] <= turn].itertuples():
        for column, name in {"page": "page", "end_marker": "end_marker", "crumbles_cheese": "cheese"}.items():
            if pd.notna(getattr(event, column)):
                setattr(scene, name, int(getattr(event, column)))
        if pd.notna(event.wheel):
            scene.wheel = int(event.wheel) if event.wheel < dials.wheel_size else 0
        if event.event == "enter":
            scene.room, scene.places, scene.traps = event.room, {}, set()
        elif event.event == "trap_set":
            scene.traps.add(event.space)
        elif event.event in GONE:
            scene.places.pop(event.figure, None)
            scene.down.discard(event.figure)
        elif event.event == "stand":
            scene.down.discard(event.figure)
        elif event.event in ("down", "trap_sprung"):
            scene.down.add(event.figure)
            scene.traps.discard(event.space)
        elif pd.notna(event.figure) and pd.notna(event.space):
            friends = {"Crumbles", *(hero.name for hero in party_of(dials))}
            cards = [name for name in scene.places if name not in friends]
            if event.turn == turn and event.figure in scene.places:
                scene.steps.append((event.figure, scene.places[event.figure], event.space))
            scene.places |= dict.fromkeys(cards if event.event == "bound" else [event.figure], event.space)
    return scene


def _draw_tile(ax: Axes, spaces: dict[str, SpaceRow], traps: set[str]) -> None:
    for row in spaces.values():
        for names, colour, width in ((row.links, charts.FAINT, 1.2), (row.yellow, YELLOW, 2), (row.red, RED, 1)):
            for other in map(spaces.__getitem__, names):
                style = ":" if colour == RED else "-"
                ax.plot([row.x, other.x], [row.y, other.y], style, color=colour, linewidth=width, zorder=1)
        fill = WATER if Mark.WATER in row.marks else "white"
        shape = "s" if Mark.SPECIAL in row.marks else "o"
        ax.scatter(row.x, row.y, s=1050, c=fill, marker=shape, edgecolors=charts.GREY, linewidths=0.6, zorder=2)
        notes = [mark.name.lower() for mark in row.marks if mark in (Mark.MUSIC, Mark.HELMET)]
        notes += ["trap"] * (row.name in traps)
        if row.downstream in spaces:
            onward = spaces[row.downstream]
            arrow = {"arrowstyle": "->", "color": charts.PALETTE[4], "shrinkA": 17, "shrinkB": 17}
            ax.annotate("", (onward.x, onward.y), (row.x, row.y), arrowprops=arrow, zorder=1)
        label: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center", "fontsize": 7}
        ax.annotate(charts.plain(row.name), (row.x, row.y), (0, 0), color=charts.GREY, zorder=3, **label)
        ax.annotate(", ".join(notes), (row.x, row.y), (0, -22), color=RED, zorder=3, **label)


def draw_replay(ax: Axes, events: pd.DataFrame, dials: Dials, turn: int | None) -> None:
    last = int(events["turn"].max())
    turn = last if turn is None else turn
    if not 1 <= turn <= last:
        raise InputError(f"turn: this game has turns 1 to {last}.")
    scene, heroes = scene_after(events, dials, turn), [hero.name for hero in party_of(dials)]
    room = next(room for room in Room if title(room) == scene.room)
    spaces = {row.name: row for row in dials.spaces if row.tile == room}
    _draw_tile(ax, spaces, scene.traps)
    for wall in dials.walls:
        if wall.tile == room:
            ax.plot(wall.x, wall.y, color=charts.GREY, linewidth=3, alpha=0.5, solid_capstyle="round", zorder=1)

    def colour_of(name: str) -> str:
        return CRUMBLES if name == "Crumbles" else MOUSE if name in heroes else MINION

    for name, start, end in scene.steps:
        arrow = {"arrowstyle": "-|>", "color": colour_of(name), "shrinkA": 12, "shrinkB": 14, "alpha": 0.7}
        ends = [(spaces[space].x, spaces[space].y) for space in (end, start)]
        ax.annotate("", ends[0], ends[1], arrowprops=arrow | {"connectionstyle": "arc3,rad=0.2"}, zorder=4)
    crowds: collections.Counter[str] = collections.Counter()
    for name, space in scene.places.items():
        across, up = (0, 0) if name == "Crumbles" else CORNERS[crowds[space] % len(CORNERS)]
        crowds[space] += name != "Crumbles"
        letters = name[:2] if name in heroes else "".join(word if word.isdigit() else word[0] for word in name.split())
        ax.annotate(
            charts.plain(letters),
            (spaces[space].x, spaces[space].y),
            (10 * across, 10 * up),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=6.5,
            color="white",
            bbox={"boxstyle": "circle,pad=0.2", "color": colour_of(name), "alpha": 0.4 if name in scene.down else 1},
            zorder=6 if name == "Crumbles" else 5,
        )
    dots = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in (CRUMBLES, MOUSE, MINION)]
    lines = [Line2D([], [], color=YELLOW, linewidth=2), Line2D([], [], color=RED, linestyle=":")]
    charts.legend(ax, dots + lines, ["Crumbles", "mice", "minions", "yellow line", "red line"])
    ax.set_title(
        f"{scene.room}, after turn {turn}\nPage {scene.page} of {scene.end_marker}, wheel {scene.wheel}, "
        f"Crumbles has {scene.cheese} cheese",
        fontsize=10,
    )
    ax.set_aspect("equal")
    ax.margins(0.1)
    ax.set_axis_off()
