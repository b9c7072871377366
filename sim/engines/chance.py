"""Playing the same games again with some of their chance drawn anew."""

from dataclasses import dataclass

from sim.kit.python.streams import key_of

DECISIONS = "decisions"
"""The source that stands for the streams of all the policies."""


@dataclass(frozen=True)
class FreshChance:
    """What is drawn anew. A source is a deck, a die or a stream, by the name that the rules gave it, at every seat.

    Each of the `sources` is drawn anew from the start. With a `playing` above 0, the game is set up as it would be,
    and all chance after that is that playing's own. With `by_line`, each line of rules in Python has draws of its own,
    so that a draw more or fewer on one line moves none on another.
    """

    sources: frozenset[str] = frozenset()
    playing: int = 0
    by_line: bool = False

    def salt(self, source: str) -> int:
        """What to mix into the key of a source's streams. It is 0 for one that is held."""
        return key_of("drawn anew") if source in self.sources else 0

    @property
    def salt_after_setup(self) -> int:
        return key_of(f"playing {self.playing}") if self.playing else 0
