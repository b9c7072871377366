"""The tab of sheets: a grid to edit, with its rows' ranking and fair numbers on request."""

import contextlib
import csv
import functools
import io
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sim.analysis.core.rosters import Roster
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.explorer import grid
from sim.explorer.drafts import SUFFIXES, Draft, uploaded
from sim.explorer.latest import Latest, Meter, message_of
from sim.explorer.panel import Panel, rendered
from sim.explorer.setting import Setting, is_same, tables_of
from sim.explorer.studies import Ranking, Remedy, Study, number_columns, rosters_of
from sim.kit.declaring.dials import Table
from sim.kit.errors import InputError
from sim.scenario.cells import Cell

LINES_ON_A_PAGE = 50


@dataclass
class Found:
    """What is known of one sheet. `earlier` is the ranking before the latest, to show what an edit has mended."""

    ranking: Ranking | None = None
    earlier: Ranking | None = None
    remedy: Remedy | None = None
    column: str = ""
    by_rank: bool = True
    page: int = 0
    sought: str = ""


@dataclass(frozen=True)
class Running:
    words: str
    meter: Meter
    expected: int  # games

    @property
    def share(self) -> float:
        """An analysis stops when its verdicts are settled, which may be sooner or later than expected."""
        return 1 - math.exp(-2 * self.meter.n / self.expected)


class Sheets:
    """`changed` is called after an edit to the setting."""

    def __init__(
        self, setting: Setting, executor: Executor, lock: threading.RLock, changed: Callable[[], None]
    ) -> None:
        self._setting, self._executor, self._lock, self._changed = setting, executor, lock, changed
        self._latest, self._open, self._quick, self._error = Latest(), False, True, ""
        self._running: Running | None = None
        self._found: dict[str, Found] = {}
        self._shown: list[int] = []  # the keys of the lines on the page, from the top
        self._rosters_of = functools.lru_cache(maxsize=1)(rosters_of)
        self.name = ""
        actions = (
            *(self.choose, self.edit, self.paste, self.add, self.remove, self.undo, self.upload, self.download),
            *(self.rank, self.mend, self.cancel, self.take, self.set),
        )
        self.panel = Panel(lock, {action.__name__: action for action in actions})

    @property
    def names(self) -> list[str]:
        """The sheets, with those whose rows come into play first; then any factions that have no sheet."""
        base = self._setting.base
        tables = sorted(tables_of(base), key=lambda name: name not in base.game.in_play)
        return list(dict.fromkeys([*tables, *self._rosters_of(self._setting.plan)]))

    def _table(self) -> Table[Any]:
        return tables_of(self._setting.base)[self.name]

    @property
    def _draft(self) -> Draft:
        return self._setting.draft(self.name)

    @property
    def _roster(self) -> Roster | None:
        return self._rosters_of(self._setting.plan).get(self.name)

    @property
    def found(self) -> Found:
        return self._found.setdefault(self.name, Found())

    def open(self, is_open: bool) -> None:
        self._open = is_open
        self.show()

    def wait(self) -> None:
        self._latest.wait()

    def choose(self, name: str) -> None:
        self.name, self._error = name, ""
        self._changed()

    def set(self, option: str, value: str) -> None:
        found = self.found
        if option == "quick":
            self._quick = value == "yes"
        elif option == "column":
            found.column = value
        else:
            found.page = int(value) if option == "page" else 0
            found.by_rank = value == "yes" if option == "by_rank" else found.by_rank
            found.sought = value if option == "sought" else found.sought
        self.show()

    def _replace(self, draft: Draft | None) -> None:
        self._error = ""
        self._setting.edit(self.name, draft)
        self._changed()

    def edit(self, line: str, place: str, value: str) -> None:
        self._replace(self._draft.with_cells({(int(line), int(place)): value.replace(grid.NEW_LINE, "\n")}))

    def paste(self, line: str, place: str, value: str) -> None:
        """A block of cells from a spreadsheet goes over the lines as they are shown, and adds lines at the end."""
        block, draft = list(csv.reader(io.StringIO(value), delimiter="\t")), self._draft
        keys = self._shown[self._shown.index(int(line)) :]
        while len(keys) < len(block):
            draft = draft.with_line()
            keys.append(draft.lines[-1][0])
        typed = {
            (key, int(place) + at): cell for key, row in zip(keys, block, strict=False) for at, cell in enumerate(row)
        }
        self._replace(draft.with_cells(typed))

    def add(self) -> None:
        self.found.page, self.found.sought = len(self._draft.lines) // LINES_ON_A_PAGE, ""
        self._replace(self._draft.with_line())

    def remove(self, line: str) -> None:
        self._replace(self._draft.without_line(int(line)))

    def undo(self) -> None:
        self._replace(None)

    def upload(self, name: str, content: bytes) -> None:
        try:
            draft = uploaded(self._table(), self._draft, name, content)
        except InputError as error:
            self._error = f"{error}\nThe sheet below is unchanged."
            self.show()
        else:
            self._replace(draft)

    def download(self) -> None:
        self.panel.offer(*self._draft.download(self._table()))

    def rank(self) -> None:
        self._start("Ranking", Study.ranking, mending=False)

    def mend(self) -> None:
        words = "Seeking even numbers" if self._roster else "Seeking fair prices"
        self._start(words, functools.partial(Study.remedy, column=self._column), mending=True)

    def cancel(self) -> None:
        self._running = None
        self._latest.cancel()
        self.show()

    def take(self, row: str | None = None) -> None:
        """Put one row's fair numbers into the sheet, or all, and rank it again to show what that did."""
        offers = {cell: number for cell, number in self._offers().items() if row in (None, cell[0])}
        if offers:
            self._replace(self._draft.with_numbers(self._table(), self._setting.plan.values, offers))
            self.rank()

    def _start(self, words: str, analysis: Callable[[Study], Ranking | Remedy], *, mending: bool) -> None:
        if self._setting.refusal:
            return
        study = Study(self._setting.plan, self.name, self._roster, self._executor, self._quick)
        running = Running(words, Meter(self.show), math.prod(study.size(mending=mending)))
        self._error, self._running = "", running
        self._latest.do(functools.partial(self._run, running, self.found, lambda: analysis(study)), running.meter)
        self.show()

    def _run(self, running: Running, found: Found, work: Callable[[], Ranking | Remedy]) -> None:
        result, error = None, ""
        try:
            result = work()
        except Exception as fault:
            error = message_of(fault)
        with self._lock:
            if running is not self._running:
                return
            self._running, self._error = None, error
            if isinstance(result, Ranking):
                is_new = found.ranking and not is_same(found.ranking.plan, result.plan)
                found.earlier, found.ranking, found.page = found.ranking if is_new else found.earlier, result, 0
            elif result:
                found.remedy = result
            self.show()

    @property
    def _columns(self) -> list[str]:
        table = tables_of(self._setting.plan).get(self.name)
        return number_columns(self._setting.plan, table) if table else []

    @property
    def _column(self) -> str:
        return self.found.column if self.found.column in self._columns else next(iter(self._columns), "")

    def _is_current(self, plan: Plan) -> bool:
        return not self._setting.refusal and is_same(plan, self._setting.plan)

    def _taken(self, remedy: Remedy) -> list[tuple[str, str]] | None:
        """The offers that are now in the sheet; or None if anything else has changed since they were found."""
        plan, table = self._setting.plan, self._table()
        with contextlib.suppress(InputError, KeyError):
            rows, taken = list(now := plan.values[self.name]), []
            for (row, column), number in remedy.offers.items():
                if (cell := Cell(table, row, column)).value_in(now) == number:
                    place, then = cell.place_in(now), cell.value_in(remedy.plan.values[self.name])
                    rows[place] = rows[place]._replace(**{column: then})
                    taken.append((row, column))
            if not self._setting.refusal and is_same(
                replace(plan, values=plan.values | {self.name: tuple(rows)}), remedy.plan
            ):
                return taken
        return None

    def _offers(self) -> dict[tuple[str, str], Any]:
        remedy = self.found.remedy
        if not remedy or (taken := self._taken(remedy)) is None:
            return {}
        return {cell: number for cell, number in remedy.offers.items() if cell not in taken}

    def show(self) -> None:
        with self._lock:
            if self._open:
                self.name = self.name if self.name in self.names else next(iter(self.names), "")
                self.panel.html = self._html() if self.name else rendered("sheets.html", names={})

    def _html(self) -> str:
        setting, found, roster = self._setting, self.found, self._roster
        dials, is_sheet = setting.base.game.all_dials, self.name in tables_of(setting.base)
        draft, keys = self._draft_and_keys()
        ranking, remedy, names = found.ranking, found.remedy, {key: name for name, key in keys.items()}
        gauges = grid.gauges_of(ranking, found.earlier) if ranking else {}
        lines = [(draft.first_number + place, key, cells) for place, (key, cells) in enumerate(draft.lines)]
        lines = [line for line in lines if found.sought.strip().casefold() in " ".join(line[2]).casefold()]
        if found.by_rank:
            ranks = {name: rank for rank, name in enumerate(gauges)}
            lines.sort(key=lambda line: ranks.get(names.get(line[1], ""), len(ranks)))
        pages = max(1, math.ceil(len(lines) / LINES_ON_A_PAGE))
        found.page = min(max(found.page, 0), pages - 1)
        lines, was = lines[found.page * LINES_ON_A_PAGE :], dict(draft.was)
        self._shown = [key for _, key, _ in lines]
        return rendered(
            "sheets.html",
            names={name: dials[name].label for name in self.names if name in dials},
            name=self.name,
            about=dials[self.name].about,
            is_sheet=is_sheet,
            is_built_in=setting.base.installed and self.name not in setting.base.given,
            named=self._named_place(draft),
            is_roster=bool(roster),
            draft=draft,
            columns=grid.columns_of(draft),
            lines=[
                (number, key, names.get(key), grid.cells_of(cells, was.get(key)))
                for number, key, cells in lines[:LINES_ON_A_PAGE]
            ],
            pages=pages,
            is_long=len(draft.lines) > LINES_ON_A_PAGE // 2,
            found=found,
            gauges=gauges,
            ranking_is_old=ranking is not None and not self._is_current(ranking.plan),
            taken=self._taken(remedy) if remedy else None,
            price_columns=self._columns,
            column=self._column,
            quick=self._quick,
            running=self._running,
            refused=bool(setting.refusal),
            error=self._error,
            suffixes=",".join(SUFFIXES),
        )

    def _named_place(self, draft: Draft) -> int:
        """The column that names the rows, beside which their figures go."""
        with contextlib.suppress(InputError, KeyError):
            return replace(draft, lines=draft.was).rows(self._table())._headings[self._table().named_by[-1]][0]
        return 0

    def _draft_and_keys(self) -> tuple[Draft, dict[str, int]]:
        """The lines, and the key of each row that is played. Factions that have no sheet are a column of names."""
        if self.name not in tables_of(self._setting.base):
            names = self._roster.names if self._roster else []
            lines = tuple((key, (name,)) for key, name in enumerate(names))
            return Draft("", ("name",), lines, lines, ()), {name: key for key, name in enumerate(names)}
        draft = self._draft
        # While a cell is faulty the lines keep their names, so that they do not jump about.
        for readable in (draft, replace(draft, lines=draft.was)):
            with contextlib.suppress(InputError):
                return draft, readable.keys_by_name(self._table(), self._setting.plan.values)
        return draft, {}
