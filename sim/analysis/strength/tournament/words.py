"""A round robin in words."""

import itertools
from dataclasses import replace

from sim.analysis.core import differences
from sim.analysis.core.wording import circle_in_words, small_print, take_care, unfinished, wins_in_words
from sim.analysis.strength.tournament.measure import RoundRobin
from sim.kit.phrases import capital, listed, percent, rounded, with_doubt

MOST_PAIRS_SAID = 2


def sentence(results: RoundRobin) -> str:
    entrants = results.entrants
    denials = {
        (whole, name): " or ".join(kind for kind in spec.without if kind not in full.without)
        for (whole, full), (name, spec) in itertools.permutations(entrants.items(), 2)
        if set(full.without) < set(spec.without) and replace(spec, without=full.without) == full
    }
    odd = [
        _odd_one_out(results, *pair) for pair in results.lopsided() if pair not in denials and pair[::-1] not in denials
    ]
    only_denials = len({name for _, name in denials}) == len(entrants) - 1
    standing = "" if odd and len(entrants) == 2 else _standing(results)
    return small_print(
        *([] if only_denials else [standing, *odd[:MOST_PAIRS_SAID]]),
        *(_worth(results, *pair, kinds) for pair, kinds in denials.items()),
        f"An even share is {results.even:.0%}." if results.is_share and results.seats > 2 else "",
        take_care(results.doubts),
    )


def detail(results: RoundRobin) -> str:
    sizes = [payoff.n for payoff in results.payoffs.values()]
    counts = " to ".join(f"{count:,}" for count in sorted({min(sizes), max(sizes)}))
    both_ways = ", and holds whichever of the two is alone" if results.seats > 2 else ""
    return small_print(
        "On each deal a policy takes one seat after another, and its rival all the rest.",
        "Ties and unfinished games count as shared wins." if results.is_share else "",
        f"{counts} games a pairing, seed {results.seed}; intervals are 95%.",
        f'"Beats" allows for the number of pairings{both_ways}.',
        unfinished(results.endings),
    )


def _score(results: RoundRobin, one: str, other: str) -> str:
    payoff = results.payoffs[one, other]
    if results.is_share:
        return wins_in_words(percent(payoff), (one, other) in results.split)
    return f"averages a payoff of {rounded(*with_doubt(payoff))}"


def _odd_one_out(results: RoundRobin, one: str, other: str) -> str:
    if not results.alone(one, other):
        one, other = other, one
    there, back = results.alone(one, other), results.alone(other, one)
    scores = [
        f'a lone "{lone}" among "{rest}" players {_score(results, lone, rest)}'
        for lone, rest in ((one, other), (other, one))
    ]
    if there == back:
        return f"It pays to {'be the odd one out' if there > 0 else 'play as the others do'}: {listed(scores)}."
    way = "more" if there > 0 else "less"
    return f"{capital(scores[0])}, which is {way} than they do; but {scores[1]}, not clearly unlike them."


def _standing(results: RoundRobin) -> str:
    names, beats = results.names, results.beats
    unbeaten = [name for name in names if not any(beats(other, name) for other in names)]
    circle = differences.circle(names, beats)
    links = circle_in_words(circle)
    aside = f" Among the rest, some beat each other in a circle: {links}." if circle else ""
    for name in unbeaten:
        if all(beats(name, other) for other in names if other != name):
            closest = min((other for other in names if other != name), key=lambda other: results.leads[name, other])
            if len(names) == 2:
                return f'"{name}" beats "{closest}": it {_score(results, name, closest)}.'
            score = _score(results, name, closest)
            against = f'against "{closest}", the closest'
            return f'"{name}" dominates: it beats every other strategy, and {score} {against}.{aside}'
    if circle and not unbeaten:
        return f"No strategy dominates, and some beat each other in a circle: {links}."
    if len(unbeaten) == len(names):
        where = "both alone and in the majority" if results.lopsided() else "in these games"
        return f"No strategy clearly beats another {where}."
    quoted = listed(f'"{name}"' for name in unbeaten)
    if len(unbeaten) == 1:
        level = listed(f'"{other}"' for other in names if other not in unbeaten and not beats(unbeaten[0], other))
        return f"No strategy dominates: nothing beats {quoted}, but it is not clearly ahead of {level}.{aside}"
    return f"No one strategy dominates: nothing clearly beats {quoted}.{aside}"


def _worth(results: RoundRobin, whole: str, denied: str, kinds: str) -> str:
    """What a kind of action is worth as this policy uses it; a better use may exist."""
    score = f'without it, a player {_score(results, denied, whole)} against "{whole}"'
    lead = results.alone(denied, whole)
    if results.alone(whole, denied) not in (0, -lead):
        return f'What the action "{kinds}" is worth depends on the others. {_odd_one_out(results, denied, whole)}'
    if lead < 0:
        return f'The action "{kinds}" is worth taking: {score}.'
    if lead > 0:
        return f'The action "{kinds}" does harm as "{whole}" uses it: {score}.'
    return f'The action "{kinds}" makes no clear difference as "{whole}" plays: {score}.'
