"""Beginning a stepped game with some of its chance drawn anew."""

import sys
from types import FrameType

from sim.engines.chance import DECISIONS, FreshChance
from sim.engines.plan import Plan
from sim.engines.python.loop import Position
from sim.kit.python.rules import Context
from sim.kit.python.streams import Stream


class StreamByLine(Stream):
    """Each draw comes from a stream that is named by the lines of the rules that asked for it."""

    __slots__ = ("_lines",)

    def __init__(self, key: int, name: str) -> None:
        super().__init__(key, name)
        self._lines: dict[str, Stream] = {}

    def open(self, key: int) -> None:
        super().open(key)
        self._lines = {}

    def _here(self) -> Stream:
        frame: FrameType | None = sys._getframe(1)
        name = self.name
        while frame:
            module = frame.f_globals.get("__name__", "")
            if module.startswith("sim.engines.") and module != __name__:
                break
            if not module.startswith(("sim.", "random")):
                name += f" {frame.f_lineno}"
            frame = frame.f_back
        return self._lines.get(name) or self._lines.setdefault(name, Stream(self.key, name))

    def _lone_word(self) -> int:
        return self._here().word()

    def refill(self) -> list[int]:
        return [self._lone_word()]

    def refill_below(self, count: int) -> list[int]:
        return [self._here().below(count)]


class SaltedContext(Context):
    """`sources` gathers the name of each source that the rules call on."""

    def __init__(self, key: int, fresh: FreshChance) -> None:
        super().__init__(key, None)
        self.salts = {source: fresh.salt(source) for source in fresh.sources}
        self.sources: dict[str, None] = {}
        self._kind = StreamByLine if fresh.by_line else Stream

    def stream(self, name: str, source: str = "") -> Stream:
        if name not in self.streams:
            self.sources[source or name] = None
            self.streams[name] = self._kind(self.key ^ self.salts.get(source or name, 0), name)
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
