"""Writing a tuned scenario, with a sheet for each table that has an edited cell."""

import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

from sim.engines.plan import Plan
from sim.inputs.dials import applying
from sim.inputs.tables import plain_rows
from sim.inputs.writing import check_writable, replacing
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.results.storage import write_csv
from sim.scenario.cells import cells_in
from sim.scenario.planning import default_of
from sim.scenario.scenario import scenario_of, spare_inputs


def write_with_sheets(plan: Plan, target: Path) -> list[Path]:
    """Returns the files written: `easy.toml`, and beside it such as `easy-treasures.csv`, which it names."""
    import tomli_w

    cells = cells_in(plan.game, plan.given)
    sheets = {cell.table: target.with_name(f"{target.stem}-{cell.table.name}.csv") for cell in cells}
    for path in sheets.values():
        spare_inputs(plan, path)
        check_writable(path)
    scenario_of(plan).save(target)
    if sheets:
        content = tomllib.loads(target.read_text(encoding="utf-8"))
        for cell in cells:
            del content["set"][cell.key]
        for table, path in sheets.items():
            write_csv(sheet_of(plan, table), path)
            content["set"][table.name] = path.name
            content.get("sheets", {}).pop(table.name, None)
        with replacing(target) as draft:
            draft.write_text(tomli_w.dumps(content), encoding="utf-8")
    return [target, *sheets.values()]


def sheet_of(plan: Plan, table: Table[Any]) -> pd.DataFrame:
    """The edited table, with the rows that do not apply in this scenario left as they were."""
    whole = plan.given[table.name] if table.name in plan.given else default_of(plan.game, table, plan.values)
    edited, applied = plan.values[table.name], applying(table, whole, plan.values).numbers
    rows = {number: row for number, row in zip(whole.numbers, whole, strict=True) if number not in applied}
    rows |= dict(zip(edited.numbers, edited, strict=True))

    def typed(value: Any) -> Any:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "; ".join(str(typed(item)) for item in value) if isinstance(value, list) else value

    in_order = plain_rows(Rows(rows[number] for number in sorted(rows)))
    cells = [[typed(value) for value in row.values()] for row in in_order]
    return pd.DataFrame(cells, columns=table.row._fields, dtype=object)
