"""Game records: reading, writing, and turning them into arrays to learn from.

A file has a game a line, in UTF-8 or UTF-16, and is packed with gzip if its name ends in `.gz`.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from peace_rl import _native
from peace_rl._history import (
    History,
    RecordLike,
    move_arrays,
    parse_record,
    record_dict,
    record_text,
)
from peace_rl._options import View, whole

__all__ = ["arrays", "read", "write"]


def read(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """The file's games, one at a time, each checked against the rules, with the format's keys."""
    return map(record_dict, _native.RecordFile(path))


def write(
    path: str | os.PathLike[str], records: "Iterable[RecordLike]", *, force: bool = False
) -> None:
    """Checks `records` and writes them. A file that exists is replaced only with `force`."""
    given = _listed(records)
    lines = []
    for record, game in zip(given, _parse_each(given), strict=True):
        # Keys of your own are kept.
        whole_record = game.json() if isinstance(record, History) else record_text(record)
        lines.append(json.dumps(json.loads(whole_record), separators=(",", ":")) + "\n")
    _native.write_lines(path, "".join(lines), force)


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


def _listed(records: "Iterable[RecordLike]") -> "list[RecordLike]":
    if isinstance(records, Mapping | str | bytes | History):
        raise TypeError("give a list of records, even for one game")
    return list(records)


def _parse_each(records: "Iterable[RecordLike]") -> list[_native.Record]:
    parsed = []
    for number, record in enumerate(_listed(records)):
        try:
            parsed.append(parse_record(record))
        except ValueError as error:
            raise ValueError(f"game {number}: {error}") from None
    return parsed
