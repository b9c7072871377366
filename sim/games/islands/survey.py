"""What a pilot can judge by looking at the board before the mask goes on. Policies use it; the rules do not."""

import math

from sim.games.islands.flight import COSINES, SINES, SLIP, STROKE, distance
from sim.games.islands.state import ROUTES, Setup, Ship
from sim.kit import Array, Record, array, kernel

MARGIN = 0.02  # centimetres that even a perfect pilot leaves
REACH = math.sqrt(7)  # standard deviations beyond which `share_below` is flat
WIDEST = max(0.5, float((SINES / COSINES).max()) / 2)  # how far from halfway a route gets, as a share of the way


class Survey(Record):
    """The chances of each route to one island."""

    early_crash: Array[float] = array(ROUTES)  # before halfway
    late_crash: Array[float] = array(ROUTES)  # after it, for a ship that gets there
    astray: Array[float] = array(ROUTES)  # of missing the island, for a ship that does not crash


@kernel
def scatter(error: float, flown: float) -> float:
    """How far off line a ship may be after a flight of this length."""
    strokes = flown / STROKE
    variance = strokes * (strokes + 1) * (2 * strokes + 1) * (1 / 6)
    return MARGIN + REACH * SLIP * STROKE * error * math.sqrt(variance)


@kernel
def share_below(place: float) -> float:
    """A bell curve from -1 to 1, summed up to a place. It stands in for the normal one, which costs more."""
    t = min(1.0, max(-1.0, place))
    return 0.5 + t * (15 / 16 - t * t * (10 / 16 - t * t * (3 / 16)))


@kernel
def chance_to_touch(aside: float, radius: float, width: float) -> float:
    scale = 1 / width
    return share_below((radius - aside) * scale) - share_below((-radius - aside) * scale)


@kernel
def survey(setup: Setup, ship: Ship, island: int, error: float, routes: Survey) -> None:
    """Each obstacle is judged by itself, from how far it lies beside the route and how far along it."""
    board = setup.board
    target = board.circles[island]
    way = max(distance(target, ship.x, ship.y), MARGIN)
    east, north = (target.x - ship.x) / way, (target.y - ship.y) / way
    for route in range(ROUTES):
        length, off = way / COSINES[route], 0.5 * way * SINES[route] / COSINES[route]
        x, y = ship.x + 0.5 * way * east - off * north, ship.y + 0.5 * way * north + off * east
        on_board = x * x + y * y < board.radius * board.radius
        routes.early_crash[route], routes.late_crash[route] = 0.0, 0.0
        routes.astray[route] = 1 - chance_to_touch(0.0, target.radius, scatter(error, length)) if on_board else 1.0
    span = WIDEST * way + scatter(error, 0.5 * way)
    middle_x, middle_y = ship.x + 0.5 * way * east, ship.y + 0.5 * way * north
    for index in range(0 if setup.any_island_stops else board.islands, board.circle_count):
        circle = board.circles[index]
        dx, dy = circle.x - middle_x, circle.y - middle_y
        if dx * dx + dy * dy > (span + circle.radius) * (span + circle.radius):
            continue
        if index == island or index == ship.island:  # noqa: SIM109 - the two differ in width, so make no tuple
            continue
        # The two legs mirror each other, so a circle is measured from whichever end is nearer.
        past_halfway, left = dx * east + dy * north, dy * east - dx * north
        late, forward = past_halfway > 0, 0.5 * way - abs(past_halfway)
        risks = routes.astray if index < board.islands else routes.late_crash if late else routes.early_crash
        for route in range(ROUTES):
            leg = 0.5 * way / COSINES[route]
            along = forward * COSINES[route] + left * SINES[route]
            if along <= (min(target.radius, leg) if late else 0.0):
                continue  # behind the ship, or behind the shore
            aside, beyond = left * COSINES[route] - forward * SINES[route], max(0.0, along - leg)
            flown = 2 * leg - (along - beyond) if late else along - beyond
            touch = chance_to_touch(math.sqrt(aside * aside + beyond * beyond), circle.radius, scatter(error, flown))
            risks[route] += (1 - risks[route]) * touch


@kernel
def crash_chance(routes: Survey, route: int) -> float:
    return 1 - (1 - routes.early_crash[route]) * (1 - routes.late_crash[route])


@kernel
def turns_needed(failure: float) -> float:
    """A flight that fails still gains ground, so the tries are counted only up to the fourth."""
    return 1 + failure * (1 + failure * (1 + failure))


@kernel
def turns_by(routes: Survey, route: int) -> float:
    return turns_needed(1 - (1 - crash_chance(routes, route)) * (1 - routes.astray[route]))


@kernel
def chart_trips(setup: Setup, seat: int, ship: Ship, routes: Survey) -> None:
    """The quickest chains of flights between islands, by Floyd and Warshall. `ship` and `routes` are scratch."""
    islands, trips = setup.board.islands, setup.trips
    for origin in range(islands):
        ship.x, ship.y, ship.island = setup.board.circles[origin].x, setup.board.circles[origin].y, origin
        for goal in range(islands):
            trip = trips[seat, origin, goal]
            trip.turns, trip.crashes, trip.first_stop = 0.0 if goal == origin else math.inf, 0.0, goal
            if goal != origin:
                survey(setup, ship, goal, setup.steering_error[seat], routes)
                for route in range(ROUTES):
                    if turns_by(routes, route) < trip.turns:
                        trip.turns, trip.crashes = turns_by(routes, route), crash_chance(routes, route)
    for stop in range(islands):
        for origin in range(islands):
            for goal in range(islands):
                trip, there, onward = trips[seat, origin, goal], trips[seat, origin, stop], trips[seat, stop, goal]
                if there.turns + onward.turns < trip.turns:
                    trip.turns, trip.crashes = there.turns + onward.turns, there.crashes + onward.crashes
                    trip.first_stop = there.first_stop
