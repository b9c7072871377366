"""Match-ups in words."""

from collections.abc import Sequence

from sim.analysis.core.contests import EVEN_WITHIN
from sim.analysis.core.differences import largest, widened
from sim.analysis.core.lineups import Meeting, Pair
from sim.analysis.core.settings import group_in_words
from sim.analysis.core.wording import at_most, cautions, circle_in_words, small_print, subject, take_care, unfinished
from sim.analysis.strength.matchups.measure import Matchups
from sim.kit.phrases import capital, counted, listed

MOST_SETTINGS_SAID = 4


def sentence(found: Matchups) -> str:
    places = range(len(found.meetings))
    if found.fixtures.are_parties:
        parts = [parties(found, place) for place in places[:MOST_SETTINGS_SAID]]
    elif any(_is_uneven(found, meeting) for meeting in found.meetings):
        starkest = sorted(places, key=lambda place: -_widest_edge(found.meetings[place]))[:MOST_SETTINGS_SAID]
        parts = [_verdict(found), *(shares(found, place) for place in sorted(starkest))]
        parts += [worst_pairing(found, places), _circle(found)]
    else:
        parts = [_nothing_clear(found)]
    return small_print(*parts, take_care(found.doubts))


def detail(found: Matchups) -> str:
    fixtures, endings = found.fixtures, [each.endings for each in found.meetings]
    if fixtures.are_parties:
        how = (
            "All parties play the same deals, in different orders round the table. A rank is one more than the number "
            "of parties that are clearly ahead."
        )
    else:
        how = (
            "Each line-up plays its deals in every rotation of the seats, and a pairing's figure is over the games "
            'that have both, and not as partners. "Clearly" allows for the number of entrants and pairings.'
        )
    seats = max(each.fixtures.plan.seats for each in found.meetings)
    repeats = any(len(set(lineup)) < len(lineup) for each in found.meetings for lineup in each.values)
    return small_print(
        how,
        f"With few entrants for {seats} seats, some sit more than once, and a figure is for one seat."
        if repeats
        else "",
        "There are too many line-ups to play all, so a sample was."
        if any(each.fixtures.is_sample for each in found.meetings)
        else "",
        "Ties and unfinished games count as shared wins."
        if found.metric.name == "payoff" and found.metric.is_rate
        else "",
        f"{sum(each.games for each in endings):,} games in all, seed {found.seed}; intervals are 95%.",
        unfinished(endings),
        cautions([fixtures.plan]),
    )


def where(found: Matchups, place: int) -> str:
    """As in "with 2 players, ", if there are several settings."""
    return f"with {group_in_words(found.settings[place])}, " if found.settings[1:] else ""


def _widest_edge(meeting: Meeting) -> float:
    return max(abs(edge.estimate) for _, edge in meeting.entrants.values())


def _is_uneven(found: Matchups, meeting: Meeting) -> bool:
    return any(found.side(edge) for _, edge in (*meeting.entrants.values(), *meeting.pairs.values()))


def _bound(found: Matchups) -> float:
    """How far from even any entrant or pairing may be."""
    standings = (each for meeting in found.meetings for each in (*meeting.entrants.values(), *meeting.pairs.values()))
    return max(largest(widened(edge, found.comparisons)) for _, edge in standings)


def is_even_enough(found: Matchups) -> bool:
    return found.metric.is_rate and _bound(found) <= EVEN_WITHIN


def _nothing_clear(found: Matchups) -> str:
    bound = f"every entrant and every pairing is within {at_most(found.metric, _bound(found))} of even"
    if is_even_enough(found):
        return f"They are even: {bound}."
    return f"No entrant is clearly ahead of another: {bound}. More games would narrow that."


def _verdict(found: Matchups) -> str:
    if is_even_enough(found):
        return f"They are nearly even: all are within {at_most(found.metric, _bound(found))}."
    return "They are not even."


def _figure(found: Matchups) -> str:
    return (
        "share of the wins"
        if found.metric.name == "payoff" and found.metric.is_rate
        else subject(found.metric).removeprefix("the ")
    )


def shares(found: Matchups, place: int) -> str:
    meeting, metric = found.meetings[place], found.metric
    order = sorted(
        meeting.entrants.items(), key=lambda item: -found.fixtures.judged_by.direction * item[1].edge.estimate
    )
    ends = []
    for words, way in (("the strongest", 1), ("the weakest", -1)):
        # Those that the games cannot tell from the first are named with it.
        first = order[::way][0][1].edge
        named = [
            f'"{name}" at {metric.in_words(own)}'
            for name, (own, edge) in order[::way]
            if found.side(edge) == way and edge.low <= first.high and first.low <= edge.high
        ]
        ends += [f"{words} {'are' if named[1:] else 'is'} {listed(named)}"] if named else []
    even = f"an even {_figure(found)} is {metric.in_words(meeting.even)}"
    return capital(f"{where(found, place)}{', '.join(ends) or 'none is clearly ahead overall'}; {even}.")


def worst_pairing(found: Matchups, places: Sequence[int]) -> str:
    def gap(entry: tuple[int, Pair]) -> float:
        return abs(found.meetings[entry[0]].pairs[entry[1]].edge.estimate)

    clear = [(at, pair) for at in places for pair in found.meetings[at].pairs if found.beats(found.meetings[at], pair)]
    if not clear:
        return ""
    place, (one, other) = max(clear, key=gap)
    pairs = found.meetings[place].pairs
    ahead, behind = found.metric.both_in_words(pairs[one, other].own, pairs[other, one].own)
    at = where(found, place) if places[1:] else ""
    return f'The worst pairing is "{one}" against "{other}": {at}{ahead} to {behind}.'


def _circle(found: Matchups) -> str:
    for place, meeting in enumerate(found.meetings):
        if names := found.circle(meeting):
            return capital(f"{where(found, place)}some beat each other in a circle: {circle_in_words(names)}.")
    return ""


def parties(found: Matchups, place: int) -> str:
    ranked, metric = found.parties[place], found.metric
    best, worst, ties = ranked[0], ranked[-1], sum(party.rank == 1 for party in ranked) - 1
    high, low = metric.both_in_words(best.figure, worst.figure)
    of = f" of the {len(ranked)} tried" if found.meetings[place].fixtures.is_sample else ""
    if len(ranked) == 1:
        text = f"the game allows only one party, {listed(best.members)}, and {subject(metric)} is {high}."
    elif ties == len(ranked) - 1:
        span = high if high == low else f"from {low} to {high}"
        text = f"no party{of} is clearly ahead of another: {subject(metric)} is {span}."
    else:
        tied = f", though {counted(ties, 'other')} {'are' if ties > 1 else 'is'} too close to call" if ties else ""
        text = (
            f"the best party{of} is {listed(best.members)}, for which {subject(metric)} is {high}{tied}. "
            f"The worst is {listed(worst.members)}, at {low}."
        )
    return capital(where(found, place) + text)
