"""The coverage and the false alarms of `matchups` and `luck`, for docs/analyses.md and their own pages. Run:

python -m tests.analysis.coverage_fairness
"""

import numpy as np

import sim
from sim.execution.job import as_one_job
from sim.kit import intervals
from tests.analysis.coverage import covers
from tests.analysis.fair_games import Circle, Harvest, Quest, Raffle, raffle

SEEDS = 200


def of_matchups(seed):
    def played(game, dial, games, **dials):
        return sim.matchups(sim.Scenario(game, **dials), dial, games, seed=seed, jobs=1)

    pairings = played(Circle, "clan", 100).table.set_index(["entrant", "rival"])
    share = played(Raffle, "guild", 50, players=3).shares.iloc[3]
    party = played(Quest, "hero", 100).parties.set_index("party").loc["Bo, Cy"]
    alike = played(Raffle, "guild", 60, **raffle([1] * 4))
    return {
        "matchups, a pairing": covers(pairings.loc["Paper", "Rock"], 0.7),
        "matchups, a share among three": covers(share, (7 / 13 + 7 / 13 + 7 / 15) / 3),
        "matchups, a party": covers(party, 0.65),
        "False alarm: equal factions called uneven": not str(alike).startswith("No entrant is clearly ahead"),
    }


def of_luck(seed):
    found = sim.luck(sim.Scenario(Harvest, "random"), 250, metric="score", seed=seed, jobs=1)
    alike = sim.luck(sim.Scenario(Harvest, "random", soil=0), 120, metric="won", seed=seed, jobs=1)
    worst = found.deals.iloc[0] if len(found.deals) else None
    truth = None if worst is None else 2 + 2 * found.replay(worst["game"]).row["fertile"]
    idle = alike.table.loc[["fields", "hills", "wind"], "low"].any()
    return {
        "luck, a source's share": covers(found.table.loc["fields"], 4 / 14),
        "luck, the setup's share": covers(found.setup.iloc[0], 4 / 14),
        "luck, the worst setup": np.nan if worst is None else covers(worst, truth),
        "False alarm: an idle source or setup said to matter": bool(idle or len(alike.deals)),
        "False alarm: an idle column said to mark the worst setups": "hilly" in set(found.traits["column"]),
    }


@as_one_job()
def rates(study, seeds):
    runs = list(map(study, range(seeds)))
    known = {name: [run[name] for run in runs if not np.isnan(run[name])] for name in runs[0]}
    return {name: intervals.share(each) for name, each in known.items()}


if __name__ == "__main__":
    for study in (of_matchups, of_luck):
        for name, rate in rates(study, SEEDS).items():
            print(f"| {name} | {rate.n:,} | {rate.percent()} |", flush=True)
