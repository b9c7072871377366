"""Whether an interval covers a known value, one seed at a time. For the figures in docs/analyses.md, run:

python -m tests.analysis.coverage
"""

import functools

import sim
from sim.execution.job import as_one_job
from sim.kit import intervals
from tests.analysis.exact_games import RareWins
from tests.support import COIN, FIXTURES

ERRAND = str(FIXTURES / "errand.py")
SEEDS, FIT_SEEDS = 4000, 600
EXACT_ECHO = 0.6160  # one listener who is right 80% of the time, on a Calm night, by enumeration


@functools.cache
def scenario(game=COIN, **dials):
    return sim.Scenario(game, **dials)


def covers(row, truth):
    return bool(row["low"] <= truth <= row["high"])


@as_one_job()  # so that a game is tried out once, and not for every seed
def covered(study, seeds):
    return sum(map(study, range(seeds)))


def run(seed, subject, metric, truth, **effort):
    return covers(sim.run(subject(), seed=seed, jobs=1, **effort).summary().loc[metric], truth)


def compare(seed):
    return covers(sim.compare(scenario(), scenario(skill=0.55), 1000, seed=seed, jobs=1).table.loc["won"], 0.05)


def fit(seed, game, dial, truth, column):
    plays = sim.run(scenario(game, **{dial: truth}), 40, seed=seed, jobs=1).games[[column]]
    return covers(sim.fit(scenario(game), plays, dial, games=2000, seed=seed, jobs=1).table.loc[dial], truth)


def errands(seed, metric, truth, **changes):
    """With a limit of 39 minutes a won errand takes 19.5 on average, and with 55 it takes 27.5."""
    found = sim.compare(errand(), scenario(ERRAND, **{"limit": 39, **changes}), 400, metric=metric, seed=seed, jobs=1)
    return covers(found.table.loc[metric], truth)


def swept(seed, metric, truth, games=400, **setting):
    grid = {name: [value] for name, value in setting.items()}
    table = sim.sweep(errand(), grid, games, metric=metric, seed=seed, jobs=1).table
    return covers(table.set_index("metric").loc[metric], truth)


def rare_events(seed):
    """Each world sees one or two wins. The skill is at most 0.7% in 13 worlds of 19."""
    found = sim.assumptions(scenario(RareWins), target=(None, 0.007), seed=seed, jobs=1).verdicts.loc["won"]
    return bool(found.within_low <= 13 / 19 <= found.within_high)


errand = functools.partial(scenario, ERRAND, limit=39)
rare = functools.partial(scenario, skill=0.03)
lone_listener = functools.partial(scenario, "echo", players=2, accuracy=0.8)
ON_THE_COIN = {
    "run, a rate of 50%": lambda seed: run(seed, scenario, "won", 0.5, games=400),
    "run, a mean": lambda seed: run(seed, scenario, "reach", 1.0, games=400),
    "run with precision, a rate of 3%": lambda seed: run(seed, rare, "won", 0.03, precision=0.01),
    "compare": compare,
    "fit, 40 wins and losses": lambda seed: fit(seed, COIN, "skill", 0.63, "won"),
}
ON_THE_ERRAND = {
    "a mean that only won games have": lambda seed: swept(seed, "won_minutes", 19.5, limit=39),
    "compare, that mean": lambda seed: errands(seed, "won_minutes", 8, limit=55),
    "a median": lambda seed: swept(seed, "minutes.median", 30, limit=39),
    "a 90th percentile": lambda seed: swept(seed, "minutes.p90", 54, limit=39),
    "compare, a median that only won games have": lambda seed: errands(seed, "won_minutes.median", 8, limit=55),
    "compare, a 90th percentile": lambda seed: errands(seed, "minutes.p90", 5, delay=5, mirrored=True),
    "a payout that comes about four times": lambda seed: swept(seed, "payout", 2, 2000, jackpot=0.002),
}
OVER_WORLDS = {"assumptions, the share of worlds, from rare events": rare_events}
ON_ECHO = {
    "run with precision, Echo's `won`": lambda seed: run(seed, lone_listener, "won", EXACT_ECHO, precision=0.02),
    "fit, 40 Echo scores": lambda seed: fit(seed, "echo", "accuracy", 0.7, "score"),
}

if __name__ == "__main__":
    for name, study in (ON_THE_COIN | ON_THE_ERRAND | OVER_WORLDS | ON_ECHO).items():
        seeds = FIT_SEEDS if "fit" in name or name in OVER_WORLDS else SEEDS // 2 if name in ON_THE_ERRAND else SEEDS
        print(f"| {name} | {seeds:,} | {intervals.rate(covered(study, seeds), seeds).percent()} |", flush=True)
