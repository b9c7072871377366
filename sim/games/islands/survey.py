"""What a pilot can judge by looking at the board before the mask goes on. Policies use it; the rules do not."""

import math

from sim.games.islands.flight import COSINES, SINES, SLIP, distance
from sim.games.islands.state import MOST_CIRCLES, ROUTES, Setup, Ship
from sim.kit import Array, Grid, Record, array, kernel

MARGIN = 0.02  # centimetres that even a perfect pilot leaves
REACH = math.sqrt(5)  # standard deviations in a scatter
SECANTS = 1 / COSINES
WIDEST_COSINE, WIDEST_SINE = float(COSINES.min()), float(SINES.max())
EARLY, LATE, ASTRAY = 0, 1, 2


class Survey(Record):
    """For each route to one island, the chances of a crash before halfway, of one after it, and of going astray."""

    risks: Grid[float] = array(3, ROUTES)


class Scratch(Record):
    nearby: Array[int] = array(MOST_CIRCLES + 1)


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


@kernel
def risk_on_leg(
    route: int, half: float, forward: float, left: float, hidden: float, radius: float, sharpness: float
) -> float:
    """The chance of touching a circle that lies `forward` and `left` of one end of a route."""
    along: float = forward * COSINES[route] + left * SINES[route]
    gap = max(abs(left * COSINES[route] - forward * SINES[route]), along - half * SECANTS[route])
    return chance_to_touch(gap, radius, sharpness) * (along > hidden)


@kernel
def survey(setup: Setup, ship: Ship, island: int, error: float, routes: Survey, scratch: Scratch) -> None:
    """Each obstacle is judged by itself, from how far it lies beside the route and how far from the ship.

    The two legs of a route mirror each other, so a circle is measured `forward` from whichever end is nearer.
    """
    board, target = setup.board, setup.board.circles[island]
    half = max(distance(target, ship.x, ship.y), MARGIN) / 2
    middle_x, middle_y = (ship.x + target.x) / 2, (ship.y + target.y) / 2
    east, north = (target.x - middle_x) / half, (target.y - middle_y) / half
    for route in range(ROUTES):
        leg = half * SECANTS[route]
        x, y = middle_x - leg * SINES[route] * north, middle_y + leg * SINES[route] * east
        found = chance_to_touch(0.0, target.radius, 1 / scatter(error, half + leg))
        routes.risks[EARLY, route], routes.risks[LATE, route] = 0.0, 0.0
        routes.risks[ASTRAY, route] = 1 - found if x * x + y * y < board.radius * board.radius else 1.0

    # Most circles lie well outside the widest routes. They are sifted out first, with no branch to mispredict.
    count, margin = 0, scatter(error, half)
    for index in range(0 if setup.any_island_stops else board.islands, board.circle_count):
        circle = board.circles[index]
        dx, dy = circle.x - middle_x, circle.y - middle_y
        forward, side = half - abs(dx * east + dy * north), abs(dy * east - dx * north)
        within = side * WIDEST_COSINE - forward * WIDEST_SINE < circle.radius + margin
        scratch.nearby[count] = index
        count += int(within & (index != island) & (index != ship.island))

    for place in range(count):
        circle = board.circles[scratch.nearby[place]]
        dx, dy = circle.x - middle_x, circle.y - middle_y
        past_halfway, left = dx * east + dy * north, dy * east - dx * north
        late, forward = int(past_halfway > 0), half - abs(past_halfway)
        kind = ASTRAY if scratch.nearby[place] < board.islands else LATE if past_halfway > circle.radius else EARLY
        radius, width = circle.radius, scatter(error, distance(circle, ship.x, ship.y))
        hidden = late * min(target.radius, half)  # what lies behind the ship or behind the shore is no risk
        # Routes come in pairs, left then right. One that bends away from a circle meets it only near the line.
        side, on_right, sharpness = abs(left), int(left < 0), 1 / width
        for route in range(1, ROUTES, 2):
            risk = risk_on_leg(route, half, forward, side, hidden, radius, sharpness)
            routes.risks[kind, route + on_right] += (1 - routes.risks[kind, route + on_right]) * risk
        if side < radius + width:
            for route in range(0, ROUTES, 2):
                risk = risk_on_leg(route, half, forward, side, hidden, radius, sharpness)
                other = max(0, route - on_right)
                routes.risks[kind, other] += (1 - routes.risks[kind, other]) * risk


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
    islands, trips = setup.board.islands, setup.trips
    for origin in range(islands):
        ship.x, ship.y, ship.island = setup.board.circles[origin].x, setup.board.circles[origin].y, origin
        for goal in range(islands):
            trip = trips[seat, origin, goal]
            trip.turns, trip.crashes, trip.first_stop = 0.0 if goal == origin else math.inf, 0.0, goal
            if goal != origin:
                survey(setup, ship, goal, setup.steering_error[seat], routes, scratch)
                for route in range(ROUTES):
                    if turns_by(routes, route) < trip.turns:
                        trip.turns, trip.crashes = turns_by(routes, route), crash_chance(routes, route)
            trip.nonstop = trip.turns
    for stop in range(islands):
        for origin in range(islands):
            for goal in range(islands):
                trip, there, onward = trips[seat, origin, goal], trips[seat, origin, stop], trips[seat, stop, goal]
                if there.turns + onward.turns < trip.turns:
                    trip.turns, trip.crashes = there.turns + onward.turns, there.crashes + onward.crashes
                    trip.first_stop = there.first_stop
