"""Checking what callers pass in."""

import contextlib
import operator
import secrets
from collections.abc import Mapping
from typing import Any, Literal, SupportsIndex, TypeAlias, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from peace_rl import _native

Floats: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.int64]

View: TypeAlias = Literal["counted", "table"]
IllegalAction: TypeAlias = Literal["raise", "lose"]
RenderMode: TypeAlias = Literal["ansi", "human", "rgb_array"] | None

MAX_ENVS = 1_000_000
MAX_THREADS = 1024
MAX_SIMS = 100_000_000
MAX_BATCH = 65_536

_Word = TypeVar("_Word")


class RuleOptions(TypedDict, total=False):
    """The rules beside `players`."""

    decks: int | None
    reinforcement_decks: int
    blind_attacks: bool


class TableOptions(RuleOptions, total=False):
    """Those, and what observations show."""

    view: View


class EnvOptions(TableOptions, total=False):
    """The options that every environment takes."""

    reward: Literal["win", "place"]
    max_steps: int | None


def _integer(name: str, value: object) -> int:
    # An array has `__index__` too, but it fails unless there is just one number.
    if isinstance(value, SupportsIndex) and not isinstance(value, bool):
        with contextlib.suppress(TypeError):
            return operator.index(value)
    raise TypeError(f"{name} must be a whole number, not {value!r}")


def whole(name: str, value: SupportsIndex, low: int, high: int) -> int:
    number = _integer(name, value)
    if not low <= number <= high:
        raise ValueError(f"{name} must be {low:,} to {high:,}, not {number:,}")
    return number


def one_of(name: str, value: _Word, *choices: object) -> _Word:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
    return value


def checked_seed(seed: int | None) -> int | None:
    return None if seed is None else whole("seed", seed, 0, 2**64 - 1)


def seed_or_random(seed: int | None) -> int:
    """A fresh seed is short enough to type, and exact in any JSON reader."""
    checked = checked_seed(seed)
    return secrets.randbits(32) if checked is None else checked


def checked_seat(seat: int | None) -> int | None:
    return None if seat is None else whole("seat", seat, 0, 99)


def thread_count(threads: int | None) -> int:
    """The native code takes 0 for one thread on each core."""
    return 0 if threads is None else whole("threads", threads, 1, MAX_THREADS)


def check_keys(given: Mapping[str, object], known: type) -> None:
    """Python does not hold `**options` to their TypedDict, and a typo must play no other game."""
    names = list(known.__annotations__)
    for key in given.keys() - names:
        raise TypeError(f"there is no option {key!r}; those of the game are {', '.join(names)}")


def make_config(players: int, **options: Unpack[EnvOptions]) -> _native.Config:
    check_keys(options, EnvOptions)
    decks, max_steps = options.get("decks"), options.get("max_steps")
    return _native.Config(
        whole("players", players, 2, 100),
        None if decks is None else whole("decks", decks, 1, 50),
        whole("reinforcement_decks", options.get("reinforcement_decks", 1), 1, 9),
        bool(one_of("blind_attacks", options.get("blind_attacks", False), False, True)),
        options.get("view", "counted"),
        options.get("reward", "win"),
        0 if max_steps is None else whole("max_steps", max_steps, 1, 2**32 - 1),
    )


def action_number(action: object) -> int:
    """A fraction is refused rather than rounded, which would make it another move."""
    return max(-(2**63), min(_integer("an action", action), 2**63 - 1))


def plain_array(values: Any) -> NDArray[Any]:
    """NumPy cannot read a tensor that is on a GPU, that has a gradient, or that is in bfloat16."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() else values
    return np.asarray(values)


def action_array(actions: ArrayLike, count: int, name: str = "actions") -> Integers:
    """No copy is made of a contiguous int64 array."""
    array = np.asarray(actions)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be whole numbers, not of type {array.dtype}")
    if array.shape != (count,):
        raise ValueError(f"{name} must have the shape ({count},), not {array.shape}")
    return np.require(array, np.int64, ("C", "A"))
