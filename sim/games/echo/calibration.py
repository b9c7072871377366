"""Measures data/clarity.csv, which turns `accuracy` into clarity. After changing the default cards, run:

python -m sim.games.echo.calibration
"""

from typing import Any

import numpy as np

from sim.games.echo.dials import DATA
from sim.games.echo.state import ROOMS, TRAITS

DEALS = 8_000_000
ACCURACIES = np.round([*np.arange(0.2, 0.98, 0.005), *np.arange(0.98, 0.9995, 0.001), 0.9995, 0.9999], 4)


def clarity_needed(traits: Any, deals: int, rng: np.random.Generator) -> Any:
    """For random deals and noise, the least clarity at which a lone listener names the card in room 0."""
    rooms = rng.integers(len(traits), size=(deals, ROOMS))
    rooms = rooms[(np.diff(np.sort(rooms), axis=1) > 0).all(axis=1)]
    gaps = traits[rooms[:, 1:]] - traits[rooms[:, :1]]
    pull = np.einsum("drt,dt->dr", gaps, rng.standard_normal((len(rooms), TRAITS)))
    return np.maximum((2 * pull / (gaps**2).sum(axis=2)).max(axis=1), 0)


def main() -> None:
    traits = np.loadtxt(DATA / "cards.csv", delimiter=",", skiprows=1, usecols=range(1, 1 + TRAITS))
    rng = np.random.default_rng(1)
    needed = np.concatenate([clarity_needed(traits, DEALS // 20, rng) for _ in range(20)])
    clarity = np.quantile(needed, ACCURACIES)
    clarity[0] = 0  # a listener who hears only noise is right one time in five, exactly
    table = np.column_stack([ACCURACIES, clarity])
    np.savetxt(DATA / "clarity.csv", table, fmt="%.4f", delimiter=",", header="accuracy,clarity", comments="")


if __name__ == "__main__":
    main()
