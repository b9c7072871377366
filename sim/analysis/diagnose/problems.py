"""Which of a game's figures are faults, and how bad each is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from sim.analysis.core.contests import even_share, has_rivals
from sim.analysis.diagnose.measure import Checkup, Factions, unevenness
from sim.analysis.diagnose.tables import Cards, as_share
from sim.analysis.strength.matchups.words import is_even_enough

UNFINISHED, STRONG, WEAK, PAIR, FACTION, SEAT = "unfinished", "strong", "weak", "pair", "faction", "seat"
LUCK, SETUP, LENGTH, DRAWS, DIFFICULTY = "luck", "setup", "length", "draws", "difficulty"

MOST_UNFINISHED, MOST_DRAWS = 0.01, 0.15  # of the games
FOREGONE = 0.1  # a win rate this near to 0% or 100%
NEARLY_AS_GOOD = 0.8  # of a good player's figure, for random moves
MOST_BY_SETUP = 0.5  # of the variance
MOST_STRETCH = 3  # times as long as a short game
IDLE_PLAY = 0.25  # the size of that problem: about what a good player would otherwise gain
LESSER = 1 / 3  # of the strongest row's lead, for a row that is a problem of its own
MINOR = 0.5  # a weak card or a harsh hazard spoils fewer games than a card that wins them


@dataclass(frozen=True)
class Problem:
    """`size` orders them: about the share of a player's wins that is at stake. `source` is for a table or a dial."""

    kind: str
    size: float
    names: tuple[str, ...] = ()
    source: Cards | Factions | None = None


def problems_in(found: Checkup) -> list[Problem]:
    """The worst first. Unfinished games lead, since they put every other figure in doubt."""
    problems = [
        *_of_endings(found),
        *(problem for cards in found.cards for problem in _of_cards(cards)),
        *(_of_factions(each) for each in found.factions if each.uneven is not None),
        *_of_luck(found),
    ]
    if (seats := found.seats) and seats.are_uneven:
        # One seat's gain is the others' loss, and it tells in every game.
        shares = [each.estimate for each in seats.shares]
        problems.append(Problem(SEAT, max(shares) - min(shares)))
    if (length := found.length) and not found.endings.won and length.long > MOST_STRETCH * max(length.short, 1):
        problems.append(Problem(LENGTH, 0.1 * (1 - length.short / length.long)))
    return sorted(problems, key=lambda each: (each.kind != UNFINISHED, -each.size))


def needs_more_games(found: Checkup) -> bool:
    """Whether a check could tell neither that there is a problem nor that there is none."""
    among_rivals = (each.matchups for each in found.factions if not each.matchups.fixtures.are_parties)
    return (
        bool(found.seats and not found.seats.are_even)
        or any(each.needs_more_games for each in found.cards)
        or any(each.metric.is_rate and not is_even_enough(each) for each in among_rivals)
    )


def _of_endings(found: Checkup) -> Iterator[Problem]:
    endings = found.endings
    if endings.unfinished.estimate >= MOST_UNFINISHED:
        yield Problem(UNFINISHED, endings.unfinished.estimate)
    if endings.draws and endings.draws.low > MOST_DRAWS:
        yield Problem(DRAWS, endings.draws.estimate / 2)
    # A game that states aims is judged by those.
    if (won := endings.won) and not found.plan.game.aims and (won.high < FOREGONE or won.low > 1 - FOREGONE):
        yield Problem(DIFFICULTY, abs(won.estimate - 0.5))


def _of_cards(cards: Cards) -> Iterator[Problem]:
    worst = max(map(cards.gap, cards.strong), default=0)
    lesser = [name for name in cards.strong if cards.gap(name) < LESSER * worst]
    for names in filter(None, ([name for name in cards.strong if name not in lesser], lesser)):
        size = max(map(cards.gap, names)) * (MINOR if cards.ranking.in_play.hazard else 1)
        yield Problem(STRONG, size, tuple(names), cards)
    if weak := cards.weak:
        yield Problem(WEAK, MINOR * max(map(cards.gap, weak)), tuple(weak), cards)
    if cards.pairs and len(cards.strong_pairs):
        top = cards.strong_pairs.iloc[0]
        size = as_share(top["estimate"], cards.pairs.stake.metric, cards.pairs.endings) * math.sqrt(top["met"])
        yield Problem(PAIR, size, (top["first"], top["second"]), cards)


def _of_factions(factions: Factions) -> Problem:
    found = factions.matchups
    meeting = found.meetings[factions.uneven or 0]
    if not found.metric.is_rate:
        edges = [edge.estimate for _, edge in meeting.entrants.values()]
        spread = max(float(values.std()) for values in meeting.values.values()) or 1
        return Problem(FACTION, min(0.5, (max(edges) - min(edges)) / 2 / spread), source=factions)
    return Problem(FACTION, 2 * unevenness(found, meeting), source=factions)


def _of_luck(found: Checkup) -> Iterator[Problem]:
    luck, upsets = found.luck, found.luck.upsets
    is_stuck = found.endings.won and not FOREGONE < found.endings.won.estimate < 1 - FOREGONE
    is_comparable = upsets and upsets.metric.is_rate and not upsets.metric.column.less_is_better and not is_stuck
    if upsets and is_comparable and upsets.weaker.low > NEARLY_AS_GOOD * upsets.usual.estimate:
        yield Problem(LUCK, IDLE_PLAY)
    # Among rivals, cards that are too strong make the deal decide, and are the fault to mend.
    is_explained = any(each.strong for each in found.cards) and has_rivals(found.plan)
    is_explained |= any(each.uneven is not None for each in found.factions)
    if luck.setups.worst and luck.setups.share.low > MOST_BY_SETUP and not is_explained and not _play_decides(found):
        yield Problem(SETUP, luck.setups.share.estimate / 4)


def _play_decides(found: Checkup) -> bool:
    """Between like players with fixed habits a shuffle settles every game, however much skill the game takes.

    But if the setup decided half of the games whoever played, random moves would get half of an even share. Without
    rivals a setup may be lost whoever plays it, which only players who think can show.
    """
    upsets = found.luck.upsets
    if not (upsets and upsets.metric.is_rate):
        return False
    if not has_rivals(found.plan):
        return not found.plan.players_think and upsets.weaker.high < MOST_BY_SETUP * upsets.usual.estimate
    return upsets.weaker.high < MOST_BY_SETUP * even_share(upsets.weaker, upsets.usual, found.plan.seats)
