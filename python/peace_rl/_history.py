"""A game so far, with its moves, events and positions."""

import functools
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict, overload

import numpy as np
from numpy.typing import NDArray

from peace_rl import _native
from peace_rl._display import Shown, paragraph, table
from peace_rl._options import View, make_config, thread_count, whole
from peace_rl._picture import svg
from peace_rl._positions import Position, json_text, parse_position, position_dict

RecordLike: TypeAlias = "Mapping[str, Any] | str | bytes | History"
"""A game record as a dictionary or as JSON text, or a `History`."""

_MAX_RECORD_MIB = 64
_NUMBERS = ["action", "seat", "game", "turn", "place"]


class Turn(TypedDict):
    """A move, and what happened in it. Each event has a `type`, such as `battle_won`."""

    seat: int
    move: str
    action: int
    events: list[dict[str, Any]]


class History(Sequence[Turn]):
    """The turns of a game record, which is checked against the rules. It holds no hidden card.

    Each turn's events have a `type`, and these other keys:

    - `passed`, `game_won`: `seat`
    - `flipped`: `seat`, `slot`, `card`
    - `attacked`: `attacker` and `defender`, each with `seat`, `slot` and `card`
    - `tied`: `card`
    - `drew_for_tie`, `fought_on`: `seat`, `card`, and for a draw `from`
    - `battle_won`: `winner`, `loser`, `spoils`, `to`
    - `replaced`, `left_empty`: `seat`, `slot`, and for a replacement `card` and `from`
    - `main_pile_gone`: none
    - `deck_renewed`: `seat`, `cards`
    - `went_out`: `seat`, `place`
    """

    def __init__(self, record: RecordLike) -> None:
        self._native = parse_record(record)

    @classmethod
    def _of(cls, native: _native.Record) -> "History":
        history = cls.__new__(cls)
        history._native = native
        return history

    def _here(self) -> _native.Position:
        return self._native.end()

    @functools.cached_property
    def _turns(self) -> list[Turn]:
        turns: list[Turn] = json.loads(self._native.turns_json())
        return turns

    def __len__(self) -> int:
        return len(self._native)

    @overload
    def __getitem__(self, index: int) -> Turn: ...
    @overload
    def __getitem__(self, index: slice) -> list[Turn]: ...
    def __getitem__(self, index: int | slice) -> Turn | list[Turn]:
        return self._turns[index]

    def until(self, turn: int) -> "History":
        """The game as it stood after so many turns; a negative number counts from the end."""
        number = whole("turn", turn, -len(self), len(self))
        return self._of(self._native.first(number + len(self) * (number < 0)))

    def since_move_of(self, seat: int | None) -> list[Turn]:
        """The last turn of `seat`, or of anybody, and those after it. All, if it has had none."""
        own = [number for number, turn in enumerate(self) if seat in (None, turn["seat"])]
        return self[own[-1] if own else 0 :]

    def position(self) -> dict[str, Any]:
        """The position after the last turn, in its JSON form."""
        return position_dict(self._native.end())

    def record(self) -> dict[str, Any]:
        """The game as a dictionary in the format `peace-record/1`."""
        return record_dict(self._native)

    def arrays(self, view: View = "counted") -> dict[str, NDArray[Any]]:
        """A row for each turn, as in `peace_rl.records.arrays`."""
        return move_arrays([self._native], self._native.players, view, threads=1)

    def __reduce__(self) -> tuple[Any, ...]:
        return History, (self._native.json(),)

    def __repr__(self) -> str:
        return f"History({len(self)} turns)"

    def _repr_html_(self) -> str:
        record = json.loads(self._native.json())
        names = record["players"] or [f"seat {seat}" for seat in range(len(record["deal"]))]
        rows = [
            (number, turn["seat"], names[turn["seat"]], turn["move"], written["cards"])
            for number, (turn, written) in enumerate(zip(self, record["turns"], strict=True), 1)
        ]
        return (
            svg(self.until(0).position())
            + table(["turn", "seat", "player", "move", "cards turned"], rows)
            + paragraph(f"After {len(self)} turns:")
            + svg(self.position())
        )


class ShownRecord(Shown):
    """A game record in its JSON form."""

    def _repr_html_(self) -> str:
        return History(self)._repr_html_()


def record_dict(record: _native.Record) -> dict[str, Any]:
    return ShownRecord(json.loads(record.json()))


def parse_record(record: RecordLike) -> _native.Record:
    if isinstance(record, History):
        return record._native
    if isinstance(record, os.PathLike) or (isinstance(record, str) and "{" not in record):
        raise ValueError("that is no record; peace_rl.records.read gives those of a file")
    return _native.Record(record_text(record))


def record_text(record: Mapping[str, Any] | str | bytes) -> str:
    return json_text(record, "a record", _MAX_RECORD_MIB)


def game_at(where: Position) -> _native.Record:
    """A bare position is a game that begins there."""
    if isinstance(where, History):
        return where._native
    return _native.Record.at(parse_position(where))


def move_arrays(
    records: Sequence[_native.Record], players: int, view: View, threads: int | None
) -> dict[str, NDArray[Any]]:
    config, rows = make_config(players, view=view), sum(map(len, records))
    observations = np.empty((rows, config.features), np.float32)
    masks = np.zeros((rows, config.actions), np.bool_)
    numbers = np.empty((rows, len(_NUMBERS)), np.int64)
    pool = _native.Threads(thread_count(threads))
    _native.fill_arrays(pool, records, view, observations, masks, numbers)
    columns = dict(zip(_NUMBERS, numbers.T.copy(), strict=True))
    return {"obs": observations, "mask": masks, **columns}
