"""Beginning a stepped game with some of its chance drawn anew."""

from sim.engines.chance import DECISIONS, FreshChance
from sim.engines.plan import Plan
from sim.engines.python.loop import Position
from sim.kit.python.rules import Context
from sim.kit.python.streams import Stream


class SaltedContext(Context):
    """`sources` gathers the name of each source that the rules call on."""

    def __init__(self, key: int, fresh: FreshChance) -> None:
        super().__init__(key, None)
        self.salts = {source: fresh.salt(source) for source in fresh.sources}
        self.sources: dict[str, None] = {}

    def stream(self, name: str, source: str = "") -> Stream:
        if name not in self.streams:
            self.sources[source or name] = None
            self.streams[name] = Stream(self.key ^ self.salts.get(source or name, 0), name)
        return self.streams[name]


def begin(plan: Plan, key: int, fresh: FreshChance) -> tuple[Position, int]:
    """The game at its first decision, and the key of its policies' streams."""
    position = Position.new(plan, SaltedContext(key, fresh))
    if fresh.playing:
        position.game._context.reopen(key ^ fresh.salt_after_setup)
    return position, key ^ fresh.salt_after_setup ^ fresh.salt(DECISIONS)


def sources_in(position: Position) -> dict[str, None]:
    context = position.game._context
    return context.sources if isinstance(context, SaltedContext) else {}
