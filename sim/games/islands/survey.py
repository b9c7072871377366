"""What a pilot can judge by looking at the board before the mask goes on. Policies use it; the rules do not."""

import math

from sim.games.islands.flight import COSINES, SINES, SLIP, distance
from sim.games.islands.state import LANES, MOST_CIRCLES, ROUTES, Index, Setup, Ship, in_blocks
from sim.kit import Array, Grid, Record, array, hot, kernel

MARGIN = 0.02  # centimetres that even a perfect pilot leaves
REACH = math.sqrt(5)  # standard deviations in a scatter
WIDEST_COSINE, WIDEST_SINE = float(COSINES.min()), float(SINES.max())
FAR = 1e6  # centimetres: a gap that nothing reaches across
EARLY, LATE, ASTRAY = 0, 1, 2


class Survey(Record):
    """For each route to one island, the chances of a crash before halfway, of one after it, and of going astray."""

    risks: Grid[float] = array(3, LANES)


class Scratch(Record):
    """Where each circle lies, seen from the middle of the straight route."""

    past_halfway: Array[float] = array(MOST_CIRCLES)
    left: Array[float] = array(MOST_CIRCLES)
    sharpness: Array[float] = array(MOST_CIRCLES)  # one over the scatter at its distance from the ship
    in_reach: Array[Index] = array(MOST_CIRCLES)
    nearby: Array[Index] = array(MOST_CIRCLES + 1)


@kernel
def scatter(error: float, flown: float) -> float:
    """How far off line a ship may be. The parabola is within 5% of the sum of the slips from 5 cm to 40."""
    return MARGIN + REACH * SLIP * error * flown * (0.86 + 0.025 * flown)


@kernel
def chance_to_touch(gap: float, radius: float, sharpness: float) -> float:
    """For a circle whose middle lies `gap` beside the route. `sharpness` is one over the scatter there.

    It is the area under a parabola from -1 to 1, which stands in for the normal curve at a fraction of the cost.
    """
    near, far = min(1.0, max(-1.0, (radius - gap) * sharpness)), max(-1.0, (-radius - gap) * sharpness)
    return (near - far) * (0.75 - 0.25 * (near * (near + far) + far * far))


@hot
def survey(setup: Setup, ship: Ship, island: int, error: float, routes: Survey, scratch: Scratch) -> None:
    """Each obstacle is judged by itself, from how far it lies beside the route and how far from the ship.

    The two legs of a route mirror each other, so a circle is measured `forward` from whichever end is nearer.
    """
    board, target = setup.board, setup.board.circles[island]
    cosines, sines, secants = setup.bends.cosines, setup.bends.sines, setup.bends.secants
    x, y, shore, rim = ship.x, ship.y, target.radius, board.radius
    half = max(distance(target, x, y), MARGIN) / 2
    middle_x, middle_y = (x + target.x) / 2, (y + target.y) / 2
    east, north = (target.x - middle_x) / half, (target.y - middle_y) / half
    for route in range(LANES):
        leg = half * secants[route]
        corner_x, corner_y = middle_x - leg * sines[route] * north, middle_y + leg * sines[route] * east
        found = chance_to_touch(0.0, shore, 1 / scatter(error, half + leg))
        routes.risks[EARLY, route], routes.risks[LATE, route] = 0.0, 0.0
        routes.risks[ASTRAY, route] = 1 - found * (corner_x * corner_x + corner_y * corner_y < rim * rim)

    margin, first = scatter(error, half), 0 if setup.any_island_stops else board.islands
    for index in range(in_blocks(board.circle_count, LANES)):
        dx, dy = board.xs[index] - middle_x, board.ys[index] - middle_y
        past_halfway, left = dx * east + dy * north, dy * east - dx * north
        flown = math.sqrt((half + past_halfway) * (half + past_halfway) + left * left)
        outside = abs(left) * WIDEST_COSINE - (half - abs(past_halfway)) * WIDEST_SINE
        obstacle = (index >= first) & (index != island) & (index != ship.island)
        scratch.in_reach[index] = obstacle & (outside < board.radii[index] + margin)
        scratch.past_halfway[index], scratch.left[index] = past_halfway, left
        scratch.sharpness[index] = 1 / scatter(error, flown)

    # Most circles lie well outside the widest routes. They are sifted out with no branch to mispredict.
    count = 0
    for index in range(board.circle_count):
        scratch.nearby[count] = index
        count += int(scratch.in_reach[index])

    for place in range(count):
        index = scratch.nearby[place]
        radius, sharpness = board.radii[index], scratch.sharpness[index]
        past_halfway, left = scratch.past_halfway[index], scratch.left[index]
        forward = half - abs(past_halfway)
        kind = max(ASTRAY * (index < board.islands), LATE * (past_halfway > radius))  # else EARLY, with no branch
        hidden = (past_halfway > 0) * min(shore, half)  # what lies behind the ship or behind the shore is no risk
        for route in range(LANES):
            along = forward * cosines[route] + left * sines[route]
            gap = max(abs(left * cosines[route] - forward * sines[route]), along - half * secants[route])
            risk = chance_to_touch(gap if along > hidden else FAR, radius, sharpness)
            routes.risks[kind, route] += (1 - routes.risks[kind, route]) * risk


@kernel
def crash_chance(routes: Survey, route: int) -> float:
    return 1 - (1 - routes.risks[EARLY, route]) * (1 - routes.risks[LATE, route])


@kernel
def turns_needed(failure: float) -> float:
    """A flight that fails still gains ground, so the tries are counted only up to the fourth."""
    return 1 + failure * (1 + failure * (1 + failure))


@kernel
def turns_by(routes: Survey, route: int) -> float:
    return turns_needed(1 - (1 - crash_chance(routes, route)) * (1 - routes.risks[ASTRAY, route]))


@kernel
def chart_trips(setup: Setup, seat: int, ship: Ship, routes: Survey, scratch: Scratch) -> None:
    """The quickest chains of flights between islands, by Floyd and Warshall. The last three are working space."""
    islands = setup.board.islands
    for origin in range(islands):
        ship.x, ship.y, ship.island = setup.board.circles[origin].x, setup.board.circles[origin].y, origin
        trips = setup.trips[seat, origin]
        for goal in range(islands):
            turns, crashes = 0.0 if goal == origin else math.inf, 0.0
            if goal != origin:
                survey(setup, ship, goal, setup.steering_error[seat], routes, scratch)
                for route in range(ROUTES):
                    if turns_by(routes, route) < turns:
                        turns, crashes = turns_by(routes, route), crash_chance(routes, route)
            trips.turns[goal], trips.nonstop[goal] = turns, turns
            trips.crashes[goal], trips.first_stop[goal] = crashes, goal
    for stop in range(islands):
        for origin in range(islands):
            trips, onward = setup.trips[seat, origin], setup.trips[seat, stop]
            for goal in range(islands):
                if trips.turns[stop] + onward.turns[goal] < trips.turns[goal]:
                    trips.turns[goal] = trips.turns[stop] + onward.turns[goal]
                    trips.crashes[goal] = trips.crashes[stop] + onward.crashes[goal]
                    trips.first_stop[goal] = trips.first_stop[stop]
