"""Whether the analyses of cards cover a known value, and raise no false alarm. For the figures in the manual, run:

python -m tests.analysis.coverage_cards [WORD [SEEDS]]

Only the studies whose names hold the word are run.
"""

import functools
import sys

import sim
from sim.kit import intervals
from tests.analysis.card_games import Bazaar, Showdown, priced
from tests.analysis.coverage import covered, covers

QUICK = {"jobs": 1, "games": 100}


@functools.cache
def scenario(game, **dials):
    costs = {name: dials.pop(name) for name in list(dials) if name.startswith("C")}
    return sim.Scenario(game, cards=priced(**costs), **dials)


def chosen_worth(seed):
    """Without C3 a seat is 2 points behind. Its die then wins 6 times in 36, and ties 4 times."""
    return covers(sim.components(scenario(Bazaar, C3=3), seed=seed, **QUICK).table.loc["C3"], 1 / 2 - 8 / 36)


def fair_price(seed):
    return covers(sim.price(scenario(Showdown, C3=2), seed=seed, **QUICK).table.loc["C3"], 5)


def planted_pair(seed):
    top = sim.combos(scenario(Showdown, bonus=5), metric="points", seed=seed, **QUICK).table.iloc[0]
    return (top["first"], top["second"]) == ("C0", "C1") and covers(top, 5)


def no_row(seed, game, metric=None):
    verdicts = sim.components(scenario(game), metric=metric, seed=seed, **QUICK).table["verdict"]
    return not verdicts.isin(["too strong", "too strong as a group", "weak"]).any()


def no_price(seed):
    table = sim.price(scenario(Showdown), seed=seed, **QUICK).table
    return bool((table["fair"] == table["now"]).all())


def no_pair(seed, game):
    """The cards differ in worth, and their worths add up."""
    verdicts = sim.combos(scenario(game, C1=2, C3=4, C4=5), seed=seed, **QUICK).table["verdict"]
    return not verdicts.isin(["stronger together", "weaker together"]).any()


STUDIES = {
    "components, a chosen card's worth": chosen_worth,
    "price, a planted price (wider on purpose)": fair_price,
    "combos, a planted pair, found and covered (wider on purpose)": planted_pair,
    "no false alarm: components, chosen cards": lambda seed: no_row(seed, Bazaar),
    "no false alarm: components, dealt cards": lambda seed: no_row(seed, Showdown),
    "no false alarm: components, chosen cards, in points": lambda seed: no_row(seed, Bazaar, "points"),
    "no false alarm: components, dealt cards, in points": lambda seed: no_row(seed, Showdown, "points"),
    "no false alarm: price": no_price,
    "no false alarm: combos, dealt cards": lambda seed: no_pair(seed, Showdown),
    "no false alarm: combos, chosen cards": lambda seed: no_pair(seed, Bazaar),
}

if __name__ == "__main__":
    for name, study in STUDIES.items():
        if len(sys.argv) < 2 or sys.argv[1] in name:
            seeds = int(sys.argv[2]) if len(sys.argv) > 2 else 60
            print(f"| {name} | {seeds:,} | {intervals.rate(covered(study, seeds), seeds).percent()} |", flush=True)
