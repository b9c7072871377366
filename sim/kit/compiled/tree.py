"""The tree of Monte Carlo tree search: selection, expansion, back-up and proofs. It knows no game and no engine.

A node is found by a key that stands for what its mover knows, so it is an information set, and paths to the same key
share it. An edge is a place in the mover's list of legal actions. An engine plays each simulation: it asks
`next_simulation` for the first action and `choose` for later ones, writes `result`, and calls
`note_length` and `back_up`.
"""

import math

import numpy as np

from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import clear_bytes, high_product, reader_of
from sim.kit.compiled.streams import GAMMA, Word, branch
from sim.kit.declaring.records import Array, Long, Record, array, dtype_of

NONE = -1
LEFT, PROVEN = -1, -2
"""What `choose` gives where the simulation leaves the tree, and where its result is known without playing on."""

PAYOFF, REWARD, PACE = 0, 1, 2
"""The measures of a result. Each only parts actions that those before it do not.

The pace is the turns that the game still took, this one included: negative for a winner, and 0 if nobody won or lost.
It decides what is played, but never what is tried.
"""
MEASURES = 3

MOST_DEPTH = 256
WORLDS = 2**62
ADVISED_SHARE = 0.5  # of the prior; the rest is spread evenly


class Value(Record):
    of: Array[float] = array(MEASURES)  # by measure


class Span(Record):
    """The least and the most that a seat has got in this decision's simulations."""

    low: Array[float] = array(PACE)
    high: Array[float] = array(PACE)


class Node(Record):
    key: Word
    mover: int
    count: int
    first: int  # its first edge; NONE until its second visit
    visits: int
    proof: int  # the simulation whose result best play leads to, counting from 1; 0 while that is unknown
    total: Array[float] = array(MEASURES)


class Edge(Record):
    visits: int
    proof: int
    total: Array[float] = array(MEASURES)  # for the node's mover


class Lead(Record):
    """How an action at the root did against the advised one, summed over the worlds that both met."""

    gain: Array[float] = array(MEASURES)
    squares: Array[float] = array(MEASURES)


class Slot(Record):
    node: int  # 0 if empty, since the root is never looked up


class Tree(Record):
    """The addresses of the arrays that `sim.kit.compiled.mcts.SearchTree` lays out, and where a search has got to."""

    nodes: Long
    edges: Long
    slots: Long  # a hash table of nodes
    results: Long  # a Value for each simulation and seat
    spans: Long
    leads: Long
    baselines: Long  # for each world, the simulation in which the advised action met it
    slot_count: int  # a power of two
    edge_room: int
    seats: int
    budget: int
    exploration: float
    caution: float
    ceiling: float  # a payoff that nothing can beat
    salt: Word
    advised: int
    simulation: int  # counts from 1
    world: Long
    node_count: int
    edge_count: int
    known: int  # the proof that this simulation ran into
    left: bool
    depth: int
    path_nodes: Array[int] = array(MOST_DEPTH)
    path_places: Array[int] = array(MOST_DEPTH)


class Baseline(Record):
    simulation: int


VALUE_BYTES, SPAN_BYTES, NODE_BYTES, EDGE_BYTES, LEAD_BYTES, SLOT_BYTES, BASELINE_BYTES = (
    dtype_of(record).itemsize for record in (Value, Span, Node, Edge, Lead, Slot, Baseline)
)
tree_at, value_at, span_at, node_at = reader_of(Tree), reader_of(Value), reader_of(Span), reader_of(Node)
edge_at, lead_at, slot_at, baseline_at = reader_of(Edge), reader_of(Lead), reader_of(Slot), reader_of(Baseline)


@kernel
def _node(tree: Tree, number: int) -> Node:
    return node_at(tree.nodes + number * NODE_BYTES)


@kernel
def _edge(tree: Tree, node: Node, place: int) -> Edge:
    return edge_at(tree.edges + (node.first + place) * EDGE_BYTES)


@kernel
def _lead(tree: Tree, place: int) -> Lead:
    return lead_at(tree.leads + place * LEAD_BYTES)


@kernel
def _span(tree: Tree, seat: int) -> Span:
    return span_at(tree.spans + seat * SPAN_BYTES)


@kernel
def result(tree: Tree, simulation: int, seat: int) -> Value:
    return value_at(tree.results + (simulation * tree.seats + seat) * VALUE_BYTES)


@kernel
def _add_node(tree: Tree, key: Word, mover: int, count: int) -> None:
    clear_bytes(tree.nodes + tree.node_count * NODE_BYTES, NODE_BYTES)
    node = _node(tree, tree.node_count)
    node.key, node.mover, node.count, node.first = key, mover, count, NONE
    tree.node_count += 1


@kernel
def _expand(tree: Tree, node: Node) -> None:
    node.first = tree.edge_count
    clear_bytes(tree.edges + node.first * EDGE_BYTES, node.count * EDGE_BYTES)
    tree.edge_count += node.count


@kernel
def begin(tree: Tree, mover: int, count: int, advised: int, salt: int, ceiling: float) -> None:
    """Forget the last decision. `advised` is the place that the rollout policy picks, or NONE."""
    tree.advised, tree.salt, tree.ceiling = advised, np.uint64(salt), ceiling
    tree.simulation, tree.node_count, tree.edge_count = 0, 0, 0
    clear_bytes(tree.slots, tree.slot_count * SLOT_BYTES)
    clear_bytes(tree.leads, count * LEAD_BYTES)
    for seat in range(tree.seats):
        for measure in range(PACE):
            _span(tree, seat).low[measure], _span(tree, seat).high[measure] = math.inf, -math.inf
    _add_node(tree, GAMMA, mover, count)
    _expand(tree, _node(tree, 0))


@kernel
def _measure(tree: Tree, seat: int) -> int:
    span = _span(tree, seat)
    return PAYOFF if span.high[PAYOFF] > span.low[PAYOFF] else REWARD


@kernel
def _wins_lot(tree: Tree, node: Node, place: int, other: int) -> bool:
    """Break a tie by chance, so that the order of actions counts for nothing. A search always draws the same lots."""
    return bool(branch(node.key ^ tree.salt, place) > branch(node.key ^ tree.salt, other))


@kernel
def _select(tree: Tree, node: Node, advised: int, at_root: bool) -> int:
    """The place with the best mean plus a bonus that shrinks with its visits (PUCT, as in Silver et al., 2017)."""
    if advised != NONE and _edge(tree, node, advised).visits == 0:
        return advised
    measure, span = _measure(tree, node.mover), _span(tree, node.mover)
    spread = span.high[measure] - span.low[measure]
    bonus = tree.exploration * (spread if spread > 0 else 1.0) * math.sqrt(node.visits)
    # At the root the advised action is played whenever another is, so it needs no larger share there.
    favour = ADVISED_SHARE if advised != NONE and not at_root else 0.0
    even = bonus * (1 - favour) / node.count
    best, best_score = NONE, -math.inf
    for place in range(node.count):
        edge = _edge(tree, node, place)
        if edge.proof:
            if at_root:
                continue
            score = result(tree, edge.proof, node.mover).of[measure]
        elif advised == NONE:
            score = edge.total[measure] / edge.visits + even / (1 + edge.visits) if edge.visits else math.inf
        elif at_root:
            score = _lead(tree, place).gain[measure] / max(1, edge.visits) + even / (1 + edge.visits)
        else:
            mean = edge.total[measure] / edge.visits if edge.visits else node.total[measure] / node.visits
            score = mean + (even + (bonus * favour if place == advised else 0.0)) / (1 + edge.visits)
        if best == NONE or score > best_score or (score == best_score and _wins_lot(tree, node, place, best)):
            best, best_score = place, score
    return best


@kernel
def next_simulation(tree: Tree) -> int:
    """The place to play first, with `tree.world` set; NONE once the budget is spent or the answer is proven.

    Each action's first simulation meets the same world, and so does its second, so that luck cancels between them.
    """
    root = _node(tree, 0)
    # A proven win ends the search only if none could be quicker.
    if tree.simulation == tree.budget or (root.proof and result(tree, root.proof, root.mover).of[PACE] >= -1):
        return NONE
    place = _select(tree, root, tree.advised, True)
    if place == NONE:
        return NONE
    if tree.advised != NONE and _edge(tree, root, place).visits >= _edge(tree, root, tree.advised).visits:
        place = tree.advised
    tree.simulation += 1
    tree.world = high_product(branch(tree.salt, _edge(tree, root, place).visits), WORLDS)
    tree.path_nodes[0], tree.path_places[0], tree.depth, tree.known, tree.left = 0, place, 1, 0, False
    return place


@kernel
def _find(tree: Tree, key: Word, mover: int, count: int) -> int:
    """The number of a node; NONE if it is new, and then it is added."""
    at = high_product(key, tree.slot_count)
    while slot_at(tree.slots + at * SLOT_BYTES).node:
        number = slot_at(tree.slots + at * SLOT_BYTES).node
        if _node(tree, number).key == key and _node(tree, number).count == count:
            return number
        at = (at + 1) & (tree.slot_count - 1)
    slot_at(tree.slots + at * SLOT_BYTES).node = tree.node_count
    _add_node(tree, key, mover, count)
    return NONE


@kernel
def choose(tree: Tree, mover: int, key: Word, count: int, advised: int) -> int:
    """The place to play at a later decision of a simulation, or LEFT, or PROVEN."""
    number = NONE if tree.left or tree.depth == MOST_DEPTH else _find(tree, branch(key, mover + 1), mover, count)
    if number == NONE or (_node(tree, number).first == NONE and tree.edge_count + count > tree.edge_room):
        tree.left = True
        return LEFT
    node = _node(tree, number)
    if node.proof:
        tree.known = node.proof
        return PROVEN
    if node.first == NONE:
        _expand(tree, node)
    place = _select(tree, node, advised, False)
    tree.path_nodes[tree.depth], tree.path_places[tree.depth] = number, place
    tree.depth += 1
    tree.known = _edge(tree, node, place).proof
    return PROVEN if tree.known else place


@kernel
def _mean(edge: Edge, measure: int) -> float:
    return edge.total[measure] / edge.visits if edge.visits else -math.inf


@kernel
def _is_better(one: Value, other: Value) -> bool:
    for measure in range(MEASURES):
        if one.of[measure] != other.of[measure]:
            return one.of[measure] > other.of[measure]
    return False


@kernel
def _best_proven(tree: Tree, node: Node, at_root: bool) -> int:
    """Of equal results at the root, the one that went best before it was proven: a rival is likeliest to slip there."""
    best = NONE
    for place in range(node.count):
        edge, leader = _edge(tree, node, place), _edge(tree, node, max(best, 0))
        if not edge.proof:
            continue
        own, other = result(tree, edge.proof, node.mover), result(tree, leader.proof, node.mover)
        if best == NONE or _is_better(own, other):
            best = place
        elif not _is_better(other, own):
            lead = _mean(edge, PAYOFF) - _mean(leader, PAYOFF) if at_root else 0.0
            if lead > 0 or (lead == 0 and _wins_lot(tree, node, place, best)):
                best = place
    return best


@kernel
def _proof_of(tree: Tree, node: Node) -> int:
    """A node is proven by an action that is proven to reach the ceiling, or once all its actions are proven."""
    best = _edge(tree, node, _best_proven(tree, node, False)).proof
    if result(tree, best, node.mover).of[PAYOFF] < tree.ceiling:
        for place in range(node.count):
            if not _edge(tree, node, place).proof:
                return 0
    return best


@kernel
def _compare_with_advised(tree: Tree) -> None:
    root, place = _node(tree, 0), tree.path_places[0]
    baseline = baseline_at(tree.baselines + _edge(tree, root, place).visits * BASELINE_BYTES)
    if place == tree.advised:
        baseline.simulation = tree.simulation
    own, advised = result(tree, tree.simulation, root.mover), result(tree, baseline.simulation, root.mover)
    for measure in range(MEASURES):
        gain = own.of[measure] - advised.of[measure]
        _lead(tree, place).gain[measure] += gain
        _lead(tree, place).squares[measure] += gain * gain


@kernel
def note_length(tree: Tree, turns: int, shares: bool) -> None:
    """Write this simulation's pace, after its payoffs, which may be `shares` of the win. Cut short, `turns` is 0."""
    low, high = math.inf, -math.inf
    for seat in range(tree.seats):
        payoff = result(tree, tree.simulation, seat).of[PAYOFF]
        low, high = min(low, payoff), max(high, payoff)
    for seat in range(tree.seats):
        value = result(tree, tree.simulation, seat)
        if low < high:
            value.of[PACE] = -turns if value.of[PAYOFF] == high else turns
        else:  # the whole table won, lost or drew
            value.of[PACE] = -turns if shares and high == 1 else turns if shares and high == 0 else 0


@kernel
def back_up(tree: Tree, certain: bool) -> None:
    """Count this simulation's result along its path. It is `certain` if nothing is hidden and no chance was drawn."""
    for seat in range(tree.seats):
        value, span = result(tree, tree.simulation, seat), _span(tree, seat)
        for measure in range(MEASURES if tree.known else 0):
            value.of[measure] = result(tree, tree.known, seat).of[measure]
        for measure in range(PACE):
            span.low[measure] = min(span.low[measure], value.of[measure])
            span.high[measure] = max(span.high[measure], value.of[measure])
    if tree.advised != NONE:
        _compare_with_advised(tree)
    proof = tree.simulation if certain and not tree.left else 0
    for step in range(tree.depth - 1, -1, -1):
        node = _node(tree, tree.path_nodes[step])
        edge, value = _edge(tree, node, tree.path_places[step]), result(tree, tree.simulation, node.mover)
        node.visits += 1
        edge.visits += 1
        for measure in range(MEASURES):
            node.total[measure] += value.of[measure]
            edge.total[measure] += value.of[measure]
        if proof:
            edge.proof = proof
            proof = _proof_of(tree, node)
            node.proof = proof
    if tree.advised != NONE and _edge(tree, _node(tree, 0), tree.advised).proof:
        tree.advised = NONE  # there is no noise left in it to be cautious of


@kernel
def _overrules(tree: Tree, place: int) -> bool:
    """Whether an action clearly leads the advised one. Without this test, noise would often overrule good advice."""
    lead = _lead(tree, place)
    always_level = lead.squares[PAYOFF] == 0 and lead.squares[REWARD] == 0
    for measure in range(MEASURES if always_level else PACE):
        if lead.gain[PAYOFF] >= 0 and lead.gain[measure] > tree.caution * math.sqrt(lead.squares[measure]):
            return True
    return False


@kernel
def _is_candidate(tree: Tree, root: Node, place: int) -> bool:
    return not _edge(tree, root, place).proof and (tree.advised == NONE or _overrules(tree, place))


@kernel
def _best_unproven(tree: Tree, root: Node) -> int:
    """The most visited action, or else the one with the best pace of those that did exactly as well as it."""
    best, measure = NONE, _measure(tree, root.mover)
    for place in range(root.count):
        edge, leader = _edge(tree, root, place), _edge(tree, root, max(best, 0))
        own, other = (edge.visits, _mean(edge, measure)), (leader.visits, _mean(leader, measure))
        ahead = best == NONE or own > other or (own == other and _wins_lot(tree, root, place, best))
        if ahead and _is_candidate(tree, root, place):
            best = place
    if best == NONE:
        return tree.advised
    most_visited = best
    for place in range(root.count):
        edge, leader = _edge(tree, root, place), _edge(tree, root, best)
        level = _mean(edge, PAYOFF) == _mean(leader, PAYOFF) and _mean(edge, REWARD) == _mean(leader, REWARD)
        if level and edge.visits and _is_candidate(tree, root, place):
            lead = _mean(edge, PACE) - _mean(leader, PACE)
            if lead > 0 or (lead == 0 and best != most_visited and _wins_lot(tree, root, place, best)):
                best = place
    return best


@kernel
def best_place(tree: Tree) -> int:
    """The place to play in the real game."""
    root = _node(tree, 0)
    proven, unproven = _best_proven(tree, root, True), _best_unproven(tree, root)
    if proven == NONE:
        return unproven
    if root.proof:
        return proven
    measure, open_edge = _measure(tree, root.mover), _edge(tree, root, unproven)
    sure = result(tree, _edge(tree, root, proven).proof, root.mover)
    hoped = max(_mean(open_edge, measure), _span(tree, root.mover).low[measure])
    if sure.of[measure] != hoped:
        return proven if sure.of[measure] > hoped else unproven
    # A sure win is taken unless the other promises more. A sure loss is not, since the other may yet be saved.
    as_good = (sure.of[REWARD], sure.of[PACE]) >= (_mean(open_edge, REWARD), _mean(open_edge, PACE))
    return proven if sure.of[PACE] < 0 and as_good else unproven
