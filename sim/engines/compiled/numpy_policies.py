"""Seating a NumPy policy, which answers for every waiting lane in one call."""

from typing import Any

import numpy as np

from sim.engines.compiled.loop import LANE_BYTES, Phase, lane_at, offer
from sim.engines.compiled.python_views import ctype_of
from sim.engines.plan import Plan
from sim.engines.python_policies import fresh_policy
from sim.engines.streams import BatchRng
from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import copy_bytes
from sim.kit.compiled.streams import move_to
from sim.kit.declaring.records import Record, dtype_of, fields_of, offset_of
from sim.kit.errors import PolicyError


class Views:
    """The views of many games: `views.total` is an array with a row for each. They share one `views.setup`."""

    def __init__(self, records: Any, setup: Any) -> None:
        self._records, self.setup = records, setup

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, name: str) -> Any:
        column = self._records[name]
        return Views(column, self.setup) if column.dtype.names else column

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._records.dtype.fields:
            raise AttributeError(f"the view has no field {name!r}; it has {', '.join(self._records.dtype.names)}")
        return self[name]


@kernel
def _gather(
    lanes: int, group: int, asked: Any, views: int, view_step: int, legal: Any, streams: Any
) -> tuple[int, int]:
    """Copy out what the policy may see. Returns how many lanes wait for it, and their most actions."""
    found, widest = 0, 0
    for number in range(len(asked)):
        lane = lane_at(lanes + number * LANE_BYTES)
        if lane.phase == Phase.WAITING:
            seat = lane.seats[lane.waiting_for]
            if seat.group == group:
                asked[found], streams[found] = number, seat.rng.position
                copy_bytes(views + found * view_step, seat.observation, lane.machine.view_bytes)
                offered = offer(lane, seat.denied)
                for place in range(len(legal)):
                    legal[place, found] = offered.actions[place] if place < offered.count else -1
                found, widest = found + 1, max(widest, offered.count)
    return found, widest


@kernel
def _hand_back(lanes: int, asked: Any, answers: Any, streams: Any, drew: bool) -> None:
    for row in range(len(answers)):
        lane = lane_at(lanes + int(asked[row]) * LANE_BYTES)
        lane.answer, lane.phase = answers[row], Phase.ANSWERED
        if drew:
            move_to(lane.seats[lane.waiting_for].rng, streams[row])


class NumpySeats:
    def __init__(self, plan: Plan, view: type[Record], lanes: Any, views: Any) -> None:
        self._lanes, self._address = lanes, lanes.ctypes.data
        self._specs = {
            plan.policies.index(spec): spec for spec in plan.policies if getattr(spec.target, "is_batched", False)
        }
        self._policies = {group: fresh_policy(spec) for group, spec in self._specs.items()}
        lanes["seats"]["group"][:, : plan.seats] = [plan.policies.index(spec) for spec in plan.policies]
        names = [name for name in fields_of(view) if name != "setup"]
        layout = {
            "names": names,
            "formats": [dtype_of(view)[name] for name in names],
            "offsets": [offset_of(view, name) for name in names],
            "itemsize": max(offset_of(view, "setup"), 1),
        }
        self._views = np.zeros(len(lanes), np.dtype(layout))  # type: ignore[call-overload]
        self._views_address, self._views.flags.writeable = self._views.ctypes.data, False
        self._setup = getattr(ctype_of(dtype_of(view)).from_buffer(views), "setup", None)
        self._asked, self._streams = np.zeros(len(lanes), np.int64), np.zeros(len(lanes), np.uint64)
        self._legal = np.zeros((1, len(lanes)), np.int32)  # a column for each lane; it grows as needed

    def answer(self) -> bool:
        """Ask each policy about the lanes that wait for it. False if none was waiting."""
        return sum(self._ask(group) for group in self._policies) > 0

    def _ask(self, group: int) -> int:
        views = (self._views_address, self._views.itemsize)
        found, widest = _gather(self._address, group, self._asked, *views, self._legal, self._streams)
        if widest > len(self._legal):
            self._legal = np.zeros((widest, len(self._lanes)), np.int32)
            return self._ask(group)
        if not found:
            return 0
        rng = BatchRng(self._streams[:found])
        try:
            legal = self._legal[:widest, :found].T
            answers = np.asarray(self._policies[group](Views(self._views[:found], self._setup), legal, rng))
            if answers.shape != (found,) or answers.dtype.kind not in "iu":
                raise ValueError(f"it returned {answers.dtype} of shape {answers.shape}, not {found} whole numbers")
        except Exception as error:
            lane = self._lanes[self._asked[0]]
            raise PolicyError(
                f'Policy "{self._specs[group].short}", in a batch that starts with game {lane["game"]}, '
                f"turn {max(lane['turn'], 1)}, raised {type(error).__name__}: {error}"
            ) from error
        _hand_back(self._address, self._asked, np.ascontiguousarray(answers, np.int64), self._streams, rng.drew)
        return found
