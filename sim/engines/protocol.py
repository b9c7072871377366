"""What an engine does for the packages above it, whatever its rules are written in."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from sim.engines.chance import FreshChance
from sim.engines.columns import Batch
from sim.engines.holdings import Following
from sim.engines.lookalikes import Lookalikes
from sim.engines.match import Match
from sim.engines.plan import Plan, PolicySpec
from sim.kit._runtime.interrupts import Stop
from sim.kit.declaring.dials import Dials


class Engine(Protocol):
    """Plays one game's plans. It is cheap to make, and remembers its code as it first saw it.

    So an analysis keeps one for all its variants, and the next analysis makes another.
    """

    def configure(self, dials: Dials) -> tuple[Any, tuple[str, ...]]:
        """A plan's `setup`, and the game's cautions. Raises InputError for dials that the game refuses."""

    def admit(self, policy: PolicySpec) -> PolicySpec:
        """The policy with its parameters and abilities filled in. Raises InputError if it cannot play this game."""

    def batch_count(self, plan: Plan, games: int) -> int:
        """Into how many batches to cut so many games. Figures depend on it, so it may not depend on the clock."""

    def seconds_a_game(self, plan: Plan) -> float:
        """About how long one game takes on one core. It is the same on any machine, so that default sizes are too."""

    def needs_processes(self, plan: Plan) -> bool:
        """Whether play holds the GIL, so that threads would gain nothing."""

    def code(self, plan: Plan) -> str:
        """A digest of the loaded code that plays a plan, for what the digests of files would miss."""

    def setup_digest(self, plan: Plan) -> str:
        """A digest of a plan's `setup`, which may hold more than follows from the dials."""

    def prepare(self, plan: Plan, seed: int, stop: Stop) -> None:
        """Do once, before any worker starts, whatever is slow or likely to find a mistake."""

    def play(
        self,
        plan: Plan,
        seed: int,
        games: range,
        stop: Stop,
        *,
        events: bool | Following = False,
        fresh: FreshChance | None = None,
    ) -> Batch:
        """The rows of these games, each of which depends only on the plan, the seed and its number.

        With `fresh`, some chance is drawn anew, and the batch has no events but names its `sources` of chance.
        Several threads may call it at once. It raises PolicyError or GameError, or Cancelled soon after `stop` is set.
        Asked to follow a table, it gives `holdings` if it can, and otherwise the events.
        """

    def play_on(self, plan: Plan, seed: int, games: range, stop: Stop, *, playouts: int) -> Batch:
        """As `play`, with `prospects`: for each game, an array of `Standings.share` by turn, playout and seat.

        At each turn's first decision, so many copies are played to the end by the plan's policies, with chance of their
        own. Where anything is hidden, the copies are redrawn for each seat in rotation.
        """

    def survey(self, plans: Sequence[Plan], seed: int) -> dict[str, Any]:
        """What a learned player needs, as JSON, to turn the positions of these variants into features.

        Raises InputError if it could see a secret.
        """

    def start(self, plan: Plan, seed: int, game: int) -> Match:
        """One of those games, set up and waiting for its first decision."""

    def check_views(self, plan: Plan, seed: int) -> str:
        """Raise GameError if a seat can see what is hidden from it. Otherwise say what was tried."""

    def check_names(self, plan: Plan, seed: int) -> str:
        """Raise GameError if the rules keep a player count, a winner or chance where the engine does not look.

        Otherwise say what was tried, or nothing if its rules cannot make such a slip.
        """

    def lookalikes(self, plan: Plan, seed: int) -> Iterator[Lookalikes]:
        """Pairs of games that differ only in what is hidden from a seat. None, if no search may play the game."""
