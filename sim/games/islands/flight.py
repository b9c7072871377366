"""A blind flight: the route that the pilot means, the path that the ship takes, and what it meets."""

import math

import numpy as np

from sim.games.islands.state import BENDS, CELLS, NONE, NOWHERE, Board, Circle, Event, Ship, State
from sim.kit import Rng, hot, kernel, normal, note

STROKE = 5.0  # centimetres between one slip of the heading and the next
# Slips add up, so four strokes end (4² + 3² + 2² + 1²)^½ slips off line. This makes that `steering_error` of 20 cm.
SLIP = 4 / math.sqrt(30)
BESIDE = 1.5  # centimetres from a hole's rim to a stranded ship
HAIR = 1e-6  # keeps a ship that lies on a rim on its own side of it
COSINES, SINES = np.cos(np.radians(BENDS)), np.sin(np.radians(BENDS))


@kernel
def distance(circle: Circle, x: float, y: float) -> float:
    """To the circle's middle."""
    return math.sqrt((circle.x - x) * (circle.x - x) + (circle.y - y) * (circle.y - y))


@kernel
def cell_of(board: Board, x: float, y: float) -> int:
    scale = CELLS / (2 * board.radius)
    return min(int((x + board.radius) * scale), CELLS - 1) * CELLS + min(int((y + board.radius) * scale), CELLS - 1)


@kernel
def way_to(circle: Circle, x: float, y: float, east: float, north: float, length: float) -> float:
    """How far a ship on this heading flies before it touches the circle; infinite if that is beyond `length`."""
    dx, dy = circle.x - x, circle.y - y
    ahead, outside = dx * east + dy * north, dx * dx + dy * dy - circle.radius * circle.radius
    nearest = min(length, max(0.0, ahead))
    if outside > nearest * (2 * ahead - nearest):
        return math.inf
    return min(length, ahead - math.sqrt(max(0.0, ahead * ahead - outside))) if outside > 0 else 0.0


@kernel
def veer(east: float, north: float, slip: float) -> tuple[float, float]:
    """A heading turned left by a small angle. Taking half of it for its own tangent spares a sine and a cosine."""
    tangent = slip / 2
    scale = 1 / (1 + tangent * tangent)
    cosine, sine = (1 - tangent * tangent) * scale, 2 * tangent * scale
    return east * cosine - north * sine, north * cosine + east * sine


@kernel
def way_to_edge(board: Board, x: float, y: float, east: float, north: float) -> float:
    outward = x * east + y * north
    return math.sqrt(max(0.0, outward * outward + board.radius * board.radius - x * x - y * y)) - outward


@hot
def push(state: State, ship: Ship, east: float, north: float, length: float) -> tuple[int, bool]:
    """One straight stroke. Gives the circle that it met, or NONE, and whether the flight is over."""
    board, met, over = state.setup.board, NONE, False
    x, y = ship.x + length * east, ship.y + length * north
    if x * x + y * y > board.radius * board.radius:
        length, over = way_to_edge(board, ship.x, ship.y, east, north), True
    cell = cell_of(board, ship.x + length / 2 * east, ship.y + length / 2 * north)
    for place in range(board.near_count[cell]):
        index = int(board.near[cell, place])
        circle = board.circles[NOWHERE if index == ship.island else index]  # its own island does not stop a ship
        way = way_to(circle, ship.x, ship.y, east, north, length)
        if way == math.inf:
            continue
        if state.setup.any_island_stops or index >= board.islands or index == state.table.named:
            length, met, over = way, index, True
    ship.x += length * east
    ship.y += length * north
    return met, over


@hot
def fly(state: State, route: int, stop_short: bool, rng: Rng) -> int:
    """Move the ship until it meets a hole, an island or the edge, or the pilot stops. Gives what it met, or NONE.

    The pilot means to fly two equal legs to the named island's middle. The heading slips with every stroke, and
    nothing corrects it. The sense of distance is off by one factor for the whole flight.
    """
    setup, ship = state.setup, state.table.ships[state.seat]
    target, error = setup.board.circles[state.table.named], setup.steering_error[state.seat]
    pace = math.exp(error * normal(rng))
    way = distance(target, ship.x, ship.y)
    leg = way / (2 * COSINES[route])
    corner = leg * pace
    end = corner if stop_short else (2 * leg + setup.overshoot) * pace
    east, north = ((target.x - ship.x) / way, (target.y - ship.y) / way) if way else (1.0, 0.0)
    flown, next_slip = 0.0, 0.0
    while True:
        if flown == next_slip:
            east, north = veer(east, north, SLIP * error * normal(rng))
            next_slip += STROKE
        outward = flown < corner
        cosine, sine = COSINES[route], SINES[route] if outward else -SINES[route]
        until = min(next_slip, corner if outward else end)
        met, over = push(state, ship, east * cosine - north * sine, north * cosine + east * sine, until - flown)
        if over or until == end:
            return met
        flown = until
        note(state, Event.DRIFT, state.seat, ship.x, ship.y)


@kernel
def is_open_sky(board: Board, x: float, y: float) -> bool:
    if x * x + y * y > board.radius * board.radius:
        return False
    cell = cell_of(board, x, y)
    for place in range(board.near_count[cell]):
        circle = board.circles[board.near[cell, place]]
        if distance(circle, x, y) <= circle.radius:
            return False
    return True


@kernel
def strand(board: Board, ship: Ship, hole: Circle) -> None:
    """Set the ship beside the hole, on the side that it came from; right on the rim if there is no room."""
    east, north = (ship.x - hole.x) / hole.radius, (ship.y - hole.y) / hole.radius
    gap = BESIDE if is_open_sky(board, ship.x + BESIDE * east, ship.y + BESIDE * north) else HAIR
    ship.x += gap * east
    ship.y += gap * north
    ship.island = NONE
