"""A problem in words: what is wrong, the figures that show it, and what to do."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sim.analysis.cards.combos import words as pair_words
from sim.analysis.cards.combos.measure import STRONGER
from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components import words as row_words
from sim.analysis.cards.components.measure import RowRanking
from sim.analysis.cards.price import words as price_words
from sim.analysis.cards.price.measure import DEFERRED, Prices
from sim.analysis.cards.price.search import KNIFE_EDGE
from sim.analysis.cards.variants import REPLACED
from sim.analysis.core.contests import EVEN_WITHIN, has_rivals
from sim.analysis.core.settings import value_of
from sim.analysis.core.wording import quoted, small_print, take_care
from sim.analysis.diagnose import players, problems
from sim.analysis.diagnose.measure import Checkup, Factions, unevenness
from sim.analysis.diagnose.overview import Endings, Length, Seats
from sim.analysis.diagnose.problems import Problem
from sim.analysis.diagnose.tables import Cards
from sim.analysis.luck import words as luck_words
from sim.analysis.strength.matchups import words as matchup_words
from sim.analysis.tune.fair import words as fair_words
from sim.analysis.tune.fair.measure import Evened
from sim.engines.chance import DECISIONS
from sim.kit.phrases import capital, counted, listed, percent, player
from sim.scenario.cells import cell_named

MOST_NAMED, FEW_NUMBERS = 4, 3
FLAWS = {
    players.AT_RANDOM: "random moves say little of a game",
    players.NO_BETTER: '"{}" does no better than random moves',
    players.NARROW: '"{}" never takes a third or more of the rows on offer',
}


class Said(NamedTuple):
    """`headline` has no full stop."""

    headline: str
    evidence: str
    remedy: str


def who_played(found: Checkup) -> str:
    casting, plan = found.casting, found.plan
    is_learned = all(spec.is_learned for spec in plan.chosen)
    who = "a player that learned the game by playing itself" if is_learned else f'the policy "{plan.policy_names}"'
    why = ", which beat a player that learned the game" if casting.is_best else ""
    if casting.flaw and not why:
        why = ", since " + FLAWS[casting.flaw].format(casting.given)
    table = f"with {counted(plan.seats, 'player')}"
    return small_print(f"Played {table} by {who}{why}.", take_care(found.doubts))


def said(found: Checkup, problem: Problem) -> Said:
    if isinstance(source := problem.source, Factions):
        return _faction(source)
    if isinstance(source, Cards):
        return _pair(source, problem.names) if problem.kind == problems.PAIR else _rows(source, problem)
    return {
        problems.UNFINISHED: _unfinished,
        problems.DRAWS: _draws,
        problems.DIFFICULTY: _difficulty,
        problems.SEAT: _seat,
        problems.LUCK: _luck,
        problems.SETUP: _setup,
        problems.LENGTH: _length,
    }[problem.kind](found)


def _rows(cards: Cards, problem: Problem) -> Said:
    ranking, names, is_strong = cards.ranking, problem.names, problem.kind == problems.STRONG
    rows = ranking.rows.loc[list(names)]
    fault = "harsh" if ranking.in_play.hazard else "too strong" if is_strong else "weak"
    fault = f"also {fault}" if is_strong and cards.strong[0] not in names else fault
    fault = "not worth taking" if (rows["verdict"] == verdicts.UNTAKEN).all() else fault
    remedy = f"Change what {price_words.it_does(names)}."
    if cards.prices:
        remedy = _new_prices(cards.prices, names, cards.out_of_line, cards.newly_strong)
    return Said(f"{quoted(names)} {'are' if names[1:] else 'is'} {fault}", _worths(ranking, names), remedy)


def _worths(ranking: RowRanking, names: Sequence[str]) -> str:
    """The worst row in full, and the next few by their figures alone."""
    rows = ranking.rows.loc[list(names)]
    untaken = list(rows.index[rows["verdict"] == verdicts.UNTAKEN])
    grouped = rows["verdict"] == verdicts.STRONG_GROUP
    alone = [row for _, row in rows[~grouped].drop(untaken).head(MOST_NAMED).iterrows()]
    rest = [f'"{row.name}" {row_words.adds(ranking, row)}' for row in alone[1:]]
    return small_print(
        row_words.strong_group(ranking) if grouped.any() else "",
        f'"{alone[0].name}" {row_words.does(ranking, alone[0])}.' if alone else "",
        f"{listed(rest)}." if rest else "",
        f"Hardly anybody takes {quoted(untaken)} when offered {'them' if untaken[1:] else 'it'}." if untaken else "",
    )


def excuses(cards: Cards) -> str:
    """Why rows that stand out are no fault."""
    ranking, goals = cards.ranking, cards.goals
    sentences = []
    if goals:
        sentences.append(
            f"Every player must take {quoted(goals)}, but the game is a race for {'them' if goals[1:] else 'it'} and "
            "otherwise drags on, so that is no fault."
        )
    if slight := [name for name in cards.excused if name not in goals]:
        why = "but hazards are meant to differ" if ranking.in_play.hazard else "but by too little to need a change"
        sentences.append(f"{quoted(slight)} {'stand' if slight[1:] else 'stands'} out, {why}.")
        if swapped := [name for name in slight if ranking.rows.loc[name, "method"] == REPLACED]:
            sentences.append(f"For {quoted(swapped)}, that is the effect of all that differs from a typical row.")
    return small_print(*sentences)


def _new_prices(prices: Prices, names: Sequence[str], faults: Sequence[str], newly_strong: Sequence[str]) -> str:
    """`faults` are all the table's rows that are out of line. The worst one's remedy speaks for the whole sheet."""
    after, column = prices.rows["verdict_after"], prices.scale.column.replace("_", " ")
    changed = [name for name in names if name in prices.changed.index]
    left = [name for name in names if name not in changed]
    cured = [name for name in left if len(prices.changed) and after[name] in (verdicts.IN_LINE, verdicts.TOO_FEW)]
    sentences = [price_words.changes(prices, changed) if changed else ""]
    if out := [name for name in changed if name in prices.still_out]:
        sentences.append(f"That is the nearest found, but on fresh deals it leaves {quoted(out)} out of line.")
    elif edge := [name for name in changed if prices.rows.loc[name, "outcome"] == KNIFE_EDGE]:
        sentences.append(f"Then players seldom take {quoted(edge)}, since no {column} lies between the two faults.")
    elif idle := [name for name in changed if after[name] in (verdicts.UNTAKEN, verdicts.NEVER)]:
        sentences.append(f"But on fresh deals hardly anybody then takes {quoted(idle)}.")
    elif changed:
        state = "in line" if (after[changed] == verdicts.IN_LINE).all() else "no longer clearly out of line"
        sheet = "With all the new numbers," if len(prices.changed) > len(changed) else "Then"
        sentences.append(f"{sheet} {'they are' if changed[1:] else 'it is'} {state} on fresh deals.")
    sentences.append(price_words.out_of_play(prices, changed))
    if cured:
        sentences.append(f"With the other changes, {quoted(cured)} no longer {'stand' if cured[1:] else 'stands'} out.")
    if newly_strong and faults[0] in names:
        verb = "become" if newly_strong[1:] else "becomes"
        sentences.append(f"But {quoted(newly_strong)} then {verb} too strong, so check the new sheet again.")
    if waiting := [name for name in left if name not in cured and prices.rows.loc[name, "outcome"] == DEFERRED]:
        sentences.append(price_words.deferred(waiting))
    if stuck := [name for name in left if name not in cured + waiting]:
        sentences.append(
            f"No change of {column} was found to mend {quoted(stuck)}, so change what {price_words.it_does(stuck)}."
        )
    if faults[0] in changed and prices.scale.is_a_cost and not prices.after.base.players_think:
        sentences.append('A fixed policy may not weigh a price as people do: the policy "learned" checks that.')
    return small_print(*sentences)


def _pair(cards: Cards, names: Sequence[str]) -> Said:
    assert cards.pairs
    first, second = names
    return Said(
        f'"{first}" and "{second}" are too {"harsh" if cards.ranking.in_play.hazard else "strong"} together',
        pair_words.of_kind(replace(cards.pairs, rows=cards.strong_pairs), STRONGER),
        "Change how the two act on each other, or keep a player from having both. A new price would also fall on "
        "those who have only one.",
    )


def _faction(factions: Factions) -> Said:
    found, place, evened = factions.matchups, factions.uneven or 0, factions.evened
    label = factions.roster.sheet.replace("_", " ")
    if found.fixtures.are_parties:
        evidence = matchup_words.parties(found, place)
    else:
        evidence = small_print(matchup_words.shares(found, place), matchup_words.worst_pairing(found, [place]))
    others = [each for each, meeting in enumerate(found.meetings) if each != place and unevenness(found, meeting)]
    if others:
        starkest = max(others, key=lambda each: unevenness(found, found.meetings[each]))
        say = matchup_words.parties if found.fixtures.are_parties else matchup_words.shares
        evidence = small_print(evidence, say(found, starkest))
    if not evened:
        remedy = "They differ in no number of their sheet, so change what the strongest or the weakest does."
    else:
        remedy = _new_numbers(evened, matchup_words.where(found, place))
        if others:
            remedy += " Other player counts are uneven too: `boardsim tune --fair` seeks one sheet for several."
    return Said(f"The {label} are not even", evidence, remedy)


def _new_numbers(evened: Evened, where: str) -> str:
    """To make the entrants alike is a remedy only if few numbers change."""
    space, look = evened.space, evened.best
    look = evened.distinct if evened.distinct and len(space.moved(look.point)) > FEW_NUMBERS else look
    by_row: dict[str, list[str]] = {}
    for key, value in space.settings(look.point).items():
        cell = cell_named(space.plan.game, key)
        assert cell
        change = f"{cell.column.replace('_', ' ')} from {value_of(space.plan, key):g} to {value:g}"
        by_row.setdefault(cell.row, []).append(change)
    if not by_row:
        return "No change that was tried to their numbers comes nearer, so change what they do."
    changes = " ".join(f'For "{row}", change {listed(each)}.' for row, each in by_row.items())
    then = f"Then, {where}{fair_words.state(evened, look)}."
    if look.holds:
        return f"{changes} {then}"
    return f"{changes} {then} That is the nearest found, and not clearly even, so also look at what they do."


def _unfinished(found: Checkup) -> Said:
    return Said(
        "Some games never end" if found.length else "No game ends",
        f"{percent(found.endings.unfinished)} of games were stopped unfinished, which puts every figure in doubt.",
        f"Replay game {found.endings.stuck} of seed {found.seed} to see where it sticks, and add a rule that ends it.",
    )


def _draws(found: Checkup) -> Said:
    assert found.endings.draws
    return Said("Many games are drawn", f"{percent(found.endings.draws)} of games end in a draw.", "Add a tie-breaker.")


def _difficulty(found: Checkup) -> Said:
    assert found.endings.won
    return Said(
        "It is very easy" if found.endings.won.estimate > 0.5 else "It is very hard",
        endings(found.endings),
        "Pick the win rate that you want, and `boardsim tune` finds the smallest change that gives it.",
    )


def _seat(found: Checkup) -> Said:
    assert found.seats
    seats, seat = found.seats, found.seats.furthest
    remedy = "No bonus to a score evens that out. Change who begins each round, or what each seat starts with."
    if handicap := seats.handicap:
        gifts = [f"{extra:+g} for {player(each)}" for each, extra in enumerate(handicap.extra) if extra]
        remedy = (
            f"Add to the final {handicap.score}: {listed(gifts)}. If play stays the same, the shares then run from "
            f"{percent(min(handicap.shares))} to {percent(max(handicap.shares))}."
        )
    is_ahead = seats.shares[seat].estimate > seats.even
    return Said(f"{capital(player(seat))} wins too {'often' if is_ahead else 'seldom'}", seat_shares(seats), remedy)


def _largest_source(found: Checkup) -> str:
    return next((f'"{name}"' for name, each in found.luck.shares.items() if name != DECISIONS and each.changes), "")


def _luck(found: Checkup) -> Said:
    assert found.luck.upsets
    source = _largest_source(found)
    tame = f", or let players choose after they see what {source} gives, which is the largest source of luck"
    return Said(
        "Good play hardly matters",
        luck_words.upsets_in_words(found.luck, found.luck.upsets),
        f"Make the choices differ more in what they bring{tame if source else ''}.",
    )


def _setup(found: Checkup) -> Said:
    luck, setups = found.luck, found.luck.setups
    skill = luck_words.upsets_in_words(luck, luck.upsets) if luck.upsets else ""
    return Said(
        "The setup decides most of the game",
        small_print(luck_words.setup_in_words(luck), luck_words.traits_in_words(luck), skill),
        f"Replay game {setups.worst[0].game} of seed {found.seed} to see a bad one. Then rule such setups out, or "
        f"{'let players draft or redraw' if has_rivals(found.plan) else 'stack the deck in layers'}.",
    )


def _length(found: Checkup) -> Said:
    assert found.length
    return Said(
        "Its length varies widely",
        length(found.length),
        f"Replay game {found.length.longest_game} of seed {found.seed}, the longest, to see what drags. A last round "
        "would bound it.",
    )


def seat_shares(seats: Seats) -> str:
    seat = seats.furthest
    return (
        f"{capital(player(seat))} gets {percent(seats.shares[seat])} of the wins, with draws split; an even share is "
        f"{percent(seats.even)}."
    )


def seats_in_line(seats: Seats) -> str:
    if seats.are_even:
        return f"Every seat is within {100 * EVEN_WITHIN:g} points of an even share of the wins."
    share = seats.shares[seats.furthest]
    return (
        f"Cannot tell yet whether every seat is within {100 * EVEN_WITHIN:g} points of even. The furthest is "
        f"{player(seats.furthest)}, with {share.low:.0%} to {share.high:.0%} of the wins, with draws split; an even "
        f"share is {percent(seats.even)}."
    )


def endings(found: Endings) -> str:
    if not found.won:
        name, share = next(iter(found.outcomes.items()))
        return f'The commonest ending is "{name}", in {percent(share)} of games.'
    losses = [name for name in found.losses if name != "lost"]
    wins = f"The players win {percent(found.won)} of games."
    if not losses:
        return wins
    loss = "commonest loss" if found.losses[1:] else "only loss seen"
    return f'{wins} The {loss} is "{losses[0]}", in {percent(found.outcomes[losses[0]])} of games.'


def length(found: Length) -> str:
    if not found.varies:
        every = "Every game lasts" if found.turns.min() == found.turns.max() else "Most games last"
        return f"{every} {counted(found.middle, 'turn')}."
    return (
        f"The middle game lasts {counted(found.middle, 'turn')}, and at least eight in ten last from "
        f"{found.short:,} to {found.long:,}."
    )
