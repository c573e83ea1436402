"""Game records: reading, writing, and turning them into arrays to learn from.

A file has a game a line, in UTF-8 or UTF-16, and is packed with gzip if its name ends in `.gz`.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from peace_rl import _native
from peace_rl._history import History, RecordLike, move_arrays, parse_record, record_dict
from peace_rl._options import View, whole

__all__ = ["arrays", "read", "write"]


def read(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """The file's games, one at a time, each checked against the rules."""
    return map(record_dict, _native.RecordFile(path))


def write(
    path: str | os.PathLike[str], records: "Iterable[RecordLike]", *, force: bool = False
) -> None:
    """Checks `records` and writes them. A file that exists is replaced only with `force`."""
    _native.write_records(path, _parse_each(records), force)


def arrays(
    path: "str | os.PathLike[str] | Iterable[RecordLike]",
    view: View = "counted",
    *,
    players: int | None = None,
    threads: int | None = None,
) -> dict[str, NDArray[Any]]:
    """A row for each move of a file's games, or of a list of records.

    `obs` and `mask` are what the mover saw, and `action` is its move. `seat`, `game` and `turn`
    count from 0. `place` is the mover's final place, or 0 if the record ends before that is known.
    All games must have one table size, unless `players` picks those that count.
    """
    is_file = isinstance(path, str | os.PathLike)
    games = list(_native.RecordFile(path)) if is_file else _parse_each(path)  # type: ignore[arg-type]
    if players is None:
        players = games[0].players if games else 4
    else:
        games = [game for game in games if game.players == whole("players", players, 2, 100)]
    return move_arrays(games, players, view, threads)


def _parse_each(records: "Iterable[RecordLike]") -> list[_native.Record]:
    if isinstance(records, Mapping | str | bytes | History):
        raise TypeError("give a list of records, even for one game")
    parsed = []
    for number, record in enumerate(records):
        try:
            parsed.append(parse_record(record))
        except ValueError as error:
            raise ValueError(f"game {number}: {error}") from None
    return parsed
