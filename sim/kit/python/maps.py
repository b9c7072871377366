"""A map of spaces, with neighbours and distances."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from sim.kit.declaring.rows import name_key
from sim.kit.errors import InputError, did_you_mean
from sim.kit.python.cards import Cards
from sim.kit.python.rules import Rules, words_for

LINK_COLUMNS = ("neighbours", "neighbors", "adjacent", "links", "connections")


class Map:
    """Spaces and the links between them: `kit.Map(self, self.places)`. It never changes, and everyone sees it.

    Wherever it wants a space, the space's name will do, and `map["Mill"]` is the space of that name.

    Parameters
    ----------
    game : kit.Rules
        Pass `self`.
    spaces : iterable
        A table with a row for each space, or any other values. A dict gives each space's neighbours.
    links : str or iterable, optional
        The column that names each space's neighbours, between commas or semicolons: by default `neighbours`. Or
        pairs of spaces, such as a table of roads, whose first two columns are read.
    one_way : bool, optional
        By default a link leads both ways, and need only be listed at one end.

    Attributes
    ----------
    spaces : tuple
        All of them, in the order given.

    Examples
    --------
    >>> class Walk(kit.Rules):
    ...     places = [{"name": "Mill", "neighbours": "Ford"}, {"name": "Ford", "neighbours": "Keep"}, {"name": "Keep"}]
    ...     def setup(self):
    ...         self.map = kit.Map(self, self.places)
    ...     def legal(self, seat):
    ...         return self.map.neighbours("Ford")
    ...     def play(self, seat, space):
    ...         self.end()
    >>> match = sim.Scenario(Walk).start(seed=1)
    >>> match.legal, match.state.map.distance("Keep", "Mill"), match.state.map.path("Keep", "Mill")
    ((Mill, Keep), 2, [Ford, Mill])
    """

    spaces: tuple[Any, ...]

    def __init__(
        self, game: Rules, spaces: Iterable[Any], links: str | Iterable[Any] | None = None, *, one_way: bool = False
    ) -> None:
        if not isinstance(game, Rules):
            raise TypeError("give the game first, as in kit.Map(self, self.places)")
        # A map of a table's own column is the same in every game of a run, so it is read once.
        if isinstance(spaces, Cards) and isinstance(links, str | None):
            read = vars(spaces).setdefault("maps", {})
            if (links, one_way) not in read:
                self._read(spaces, links, one_way)
                read[links, one_way] = vars(self)
            vars(self).update(read[links, one_way])
        else:
            self._read(spaces, links, one_way)

    def _read(self, spaces: Iterable[Any], links: str | Iterable[Any] | None, one_way: bool) -> None:
        self.spaces = tuple(sorted(spaces, key=words_for) if isinstance(spaces, set | frozenset) else spaces)
        self._places = {name_key(words_for(space)): place for place, space in enumerate(self.spaces)}
        if len(self._places) < len(self.spaces):
            raise ValueError("two spaces of the map have the same name")
        self._places |= {space: place for place, space in enumerate(self.spaces)}
        if links is None and isinstance(spaces, Mapping):
            links = [(space, other) for space in spaces for other in spaces[space]]
        near: list[set[int]] = [set() for _ in self.spaces]
        pairs: Iterable[Any] = self._listed(links) if links is None or isinstance(links, str) else links
        for one, other, *_ in pairs:
            try:
                start, end = self._place(one), self._place(other)
            except ValueError as error:
                raise InputError(
                    f"{getattr(spaces, 'table', 'The map')}: {one} is linked to {other}, but {error}"
                ) from None
            if start != end:
                near[start].add(end)
                if not one_way:
                    near[end].add(start)
        self._near = tuple(tuple(sorted(places)) for places in near)
        self._neighbours = tuple(tuple(self.spaces[place] for place in places) for places in self._near)
        self._routes: dict[int, dict[int, tuple[int, int]]] = {}

    def _listed(self, column: str | None) -> Iterator[tuple[Any, str]]:
        for space in self.spaces:
            found = [name for name in ([column] if column else LINK_COLUMNS) if hasattr(space, name)]
            if not found:
                raise ValueError(
                    f"{space} has no column `{column or 'neighbours'}`. Name the column, or pairs, in links="
                )
            cell = getattr(space, found[0])
            text = str(cell) if cell else ""
            # A name may have a comma in it, if semicolons part the names.
            names = (
                [text] if name_key(text) in self._places else re.split(r"[;|\n]" if ";" in text else r"[,|\n]", text)
            )
            yield from ((space, name.strip()) for name in names if name.strip())

    def _place(self, space: Any) -> int:
        if (place := self._places.get(space)) is None and (
            place := self._places.get(name_key(words_for(space)))
        ) is None:
            raise ValueError(f'there is no space "{space}".{did_you_mean(str(space), map(words_for, self.spaces))}')
        return place

    def __getitem__(self, name: Any) -> Any:
        return self.spaces[self._place(name)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.spaces)

    def __len__(self) -> int:
        return len(self.spaces)

    def __contains__(self, space: object) -> bool:
        return space in self._places or name_key(words_for(space)) in self._places

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Map) and (self.spaces, self._near) == (other.spaces, other._near)

    def __hash__(self) -> int:
        return len(self.spaces)

    def __repr__(self) -> str:
        return f"Map({list(self.spaces)})"

    def __deepcopy__(self, _memo: object) -> "Map":
        return self

    def neighbours(self, space: Any) -> tuple[Any, ...]:
        """The spaces one step away, in the order of `spaces`."""
        return self._neighbours[self._place(space)]

    def distance(self, start: Any, end: Any, *, avoiding: Collection[Any] = ()) -> float:
        """The fewest steps from one space to another that enter none of `avoiding`. With no way, `math.inf`."""
        return self._routes_from(self._place(start), avoiding).get(self._place(end), (math.inf,))[0]

    def path(self, start: Any, end: Any, *, avoiding: Collection[Any] = ()) -> list[Any] | None:
        """The spaces entered on a shortest way, `end` last. With no way, None."""
        routes, place = self._routes_from(self._place(start), avoiding), self._place(end)
        if place not in routes:
            return None
        way = []
        while routes[place][0]:
            way.append(self.spaces[place])
            place = routes[place][1]
        return way[::-1]

    def _routes_from(self, start: int, avoiding: Collection[Any]) -> dict[int, tuple[int, int]]:
        """For each place that can be reached: its distance, and the place before it."""
        if not avoiding and start in self._routes:
            return self._routes[start]
        closed, routes, queue = set(map(self._place, avoiding)), {start: (0, start)}, [start]
        for here in queue:
            for there in self._near[here]:
                if there not in routes and there not in closed:
                    routes[there] = routes[here][0] + 1, here
                    queue.append(there)
        if not avoiding:
            self._routes[start] = routes
        return routes
