"""Whether intervals from real plays cover a known value. For the figures in the manual, run:

python -m tests.analysis.coverage_plays [WORD [SEEDS]]

Only the studies whose names hold the word are run.
"""

import functools
import sys

import numpy as np

import sim
from sim.kit import intervals
from tests.analysis.exact_games import Crowd, Ridge
from tests.analysis.toys import TRIES, known_coin, scores


@functools.cache
def tries(**dials):
    return sim.Scenario(TRIES, **dials)


coin = functools.cache(known_coin)


def covers(row, truth):
    return bool(row["low"] <= truth <= row["high"])


def grouped(seed):
    rng = np.random.default_rng(seed)
    plays = [
        {"Table": table, "score": score} for table in "ABCD" for score in scores(rng, rng.normal(0.6, 0.1), plays=10)
    ]
    found = sim.fit(tries(knack=1), plays, "skill", group="Table", games=2000, seed=seed, jobs=1)
    return covers(found.table.loc["skill"], 0.6)


def confounded(seed):
    plays = [{"score": score} for score in scores(np.random.default_rng(seed), 0.6 * 0.7, plays=40)]
    found = sim.fit(tries(), plays, ["skill", "knack"], games=2000, seed=seed, jobs=1)
    return covers(found.table.loc["skill"], 0.6) and covers(found.table.loc["knack"], 0.7) and "apart" in str(found)


def playtest(seed, metric, plays, groups=0):
    """Wins go from 50% to 70%. Ratings of 1 to 5 go from 3 to 3.4, and each group has its own taste."""
    rng, log = np.random.default_rng(seed), []
    for version, wins, liking in (("v1", 0.5, 0.5), ("v2", 0.7, 0.6)):
        tastes = rng.uniform(-0.25, 0.25, groups) if groups else [0]
        for play in range(plays):
            table = play % len(tastes)
            fun = 1 + rng.binomial(4, liking + tastes[table])
            log.append({"Version": version, "Table": f"{version}{table}", "won": rng.random() < wins, "Fun": fun})
    versions = {"v1": coin(), "v2": coin(handicap=2)}
    found = sim.playtests(log, versions, group="Table" if groups else None, games=20, seed=seed, jobs=1)
    return covers(found.table.loc[metric], {"won": 0.2, "Fun": 0.4}[metric])


def ridge(seed):
    rng = np.random.default_rng(seed)
    plays = [{"score": score} for score in np.round(6 + rng.normal(0, 1.5, 100))]
    table = sim.fit(sim.Scenario(Ridge), plays, ["skill", "knack"], games=1000, seed=seed, jobs=1).table
    return covers(table.loc["skill"], 0.6) and covers(table.loc["knack"], 1)


def uneven(seed):
    """The new version wins 10 points more at each count, and is played more at the harder one."""
    rng, log = np.random.default_rng(seed), []
    for version, bonus, with_two in (("old", 0, 0.3), ("new", 0.1, 0.7)):
        for players in np.where(rng.random(40) < with_two, 2, 4):
            log.append(
                {"Version": version, "players": players, "won": rng.random() < (0.1 if players == 2 else 0.8) + bonus}
            )
    versions = {"old": sim.Scenario(Crowd), "new": sim.Scenario(Crowd, bonus=0.1)}
    return covers(sim.playtests(log, versions, games=20, seed=seed, jobs=1).table.loc["won"], 0.1)


STUDIES = {
    "fit, four groups of ten plays": (grouped, 600),
    "fit, two confounded dials": (confounded, 150),
    "fit, a ridge along a dial with no limit (confounded)": (ridge, 60),
    "playtests, an uneven mix of player counts": (uneven, 1000),
    "playtests, 10 wins and losses a version": (lambda seed: playtest(seed, "won", 10), 1000),
    "playtests, 50 wins and losses a version": (lambda seed: playtest(seed, "won", 50), 1000),
    "playtests, 10 ratings a version": (lambda seed: playtest(seed, "Fun", 10), 1000),
    "playtests, ratings by four groups a version": (lambda seed: playtest(seed, "Fun", 20, groups=4), 1000),
}

if __name__ == "__main__":
    for name, (study, usual) in STUDIES.items():
        if len(sys.argv) < 2 or sys.argv[1] in name:
            seeds = int(sys.argv[2]) if len(sys.argv) > 2 else usual
            rate = intervals.rate(sum(map(study, range(seeds))), seeds)
            print(f"| {name} | {seeds:,} | {rate.percent()} |", flush=True)
