"""A learned player: numbers and names only, and the file that keeps them."""

import dataclasses
import functools
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sim.engines.network.layers import FIRST_FEATURE, WIDTH
from sim.inputs.writing import replacing
from sim.kit._runtime.fingerprint import digest
from sim.kit.errors import InputError

FORMAT = 1
SUFFIX = ".npz"


@dataclass(frozen=True)
class Schooling:
    """What a player learned on, and how that went. `survey` is its engine's, and tells it how to read a position."""

    game: str
    rules: str
    survey: dict[str, Any]
    advisor: str = ""  # the game's own policy whose choice it sees
    variants: list[str] = field(default_factory=list)  # a digest of each setting of the dials and tables
    games: int = 0
    games_adapting: int = 0  # of those, the ones that it trained on briefly for these variants
    still_improving: bool = False
    beaten_by: str = ""
    payoff_scale: float = 1.0


@dataclass(frozen=True, eq=False)
class Player:
    """Each of `names` has its `scaling`, and a row of `weights` from FIRST_FEATURE on."""

    names: tuple[str, ...]
    scaling: Any
    weights: Any
    schooling: Schooling

    @functools.cached_property
    def digest(self) -> str:
        """Of all that decides its moves."""
        plays_by = json.dumps([self.names, self.schooling.survey, self.schooling.advisor])
        return digest(plays_by, self.scaling.tobytes(), self.weights.tobytes())

    def with_schooling(self, **changes: Any) -> "Player":
        return dataclasses.replace(self, schooling=dataclasses.replace(self.schooling, **changes))

    def save(self, path: Path) -> None:
        about = json.dumps({"format": FORMAT, "names": self.names, **dataclasses.asdict(self.schooling)})
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(
                file, about=np.frombuffer(about.encode(), np.uint8), scaling=self.scaling, weights=self.weights
            )

    @staticmethod
    def load(path: Path) -> "Player":
        """It runs nothing from the file. Compiled code will index the arrays, so their shapes are checked here."""
        try:
            with np.load(path, allow_pickle=False) as stored:
                about = json.loads(stored["about"].tobytes())
                scaling, weights = (np.ascontiguousarray(stored[name], np.float32) for name in ("scaling", "weights"))
            if (version := about.pop("format")) > FORMAT:
                raise InputError(f"{path} is a player of format {version}, from a later boardsim. Upgrade to open it.")
            names = tuple(map(str, about.pop("names")))
            shapes = (len(names),), (FIRST_FEATURE + len(names), WIDTH)
            if (scaling.shape, weights.shape) != shapes or not np.isfinite(weights.sum() + scaling.sum()):
                raise ValueError
            return Player(names, scaling, weights, Schooling(**about))
        except InputError:
            raise
        except FileNotFoundError:
            raise InputError(
                f'{path}: there is no such file. "boardsim learn GAME --save {path.name}" makes one.'
            ) from None
        except (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, zipfile.BadZipFile):
            raise InputError(f"{path} is damaged, or is not a learned player. Learn one and save it again.") from None
