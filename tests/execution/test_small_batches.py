"""Small variants share lanes and have their sums made together. Neither may change a figure."""

import sim
from sim.engines.columns import batch_from_frame
from sim.execution.reducers import Measure, Tally
from sim.scenario.scenario import plan_of


def test_each_cell_of_a_sweep_has_the_figures_of_its_own_run():
    echo = sim.Scenario("echo")
    grid = {"players": [3, 4], "accuracy": [0.4, 0.9], "max_turns": [2, 100]}
    table = sim.sweep(echo, grid, 200, seed=1, jobs=1).table
    for values, cell in table.groupby(list(grid)):
        games = sim.run(echo.replace(**dict(zip(grid, map(float, values), strict=True))), 200, seed=1, jobs=1).games
        estimates = cell.set_index("metric")["estimate"]
        assert (estimates["score"], estimates["turns"]) == (games["score"].mean(), games["turns"].mean())


def test_stacked_sums_are_those_of_each_metric_alone():
    echo = sim.Scenario("echo")
    specs = plan_of(echo).columns
    batch = batch_from_frame(specs, sim.run(echo, 777, seed=1, jobs=1).games)
    for measure in Tally(specs, batches=[batch]).measures.values():
        alone = Measure(measure.metric, measure.metric.values(batch))
        assert (measure.moments, measure.has_negatives) == (alone.moments, alone.has_negatives)
