"""Reading one number at an address, as in `whole_at(address).value`."""

from typing import Annotated

import numpy as np

from sim.kit._runtime.numba.pointers import reader_of
from sim.kit.compiled.streams import Word
from sim.kit.declaring.records import Long, Record


class Flag(Record):
    value: bool


class Byte(Record):
    value: Annotated[int, np.int8]


class Whole(Record):
    value: int


class Wide(Record):
    value: Long


class Key(Record):
    value: Word


class Number(Record):
    value: float


flag_at, byte_at, whole_at = reader_of(Flag), reader_of(Byte), reader_of(Whole)
wide_at, key_at, number_at = reader_of(Wide), reader_of(Key), reader_of(Number)
