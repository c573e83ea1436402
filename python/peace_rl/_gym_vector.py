"""Gymnasium's vector interface."""

from collections.abc import Sequence
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from peace_rl import _native
from peace_rl._gym import GymEnv, IllegalStreak
from peace_rl._history import History, Turn
from peace_rl._options import (
    MAX_ENVS,
    EnvOptions,
    Flags,
    Floats,
    IllegalAction,
    Integers,
    RenderMode,
    action_array,
    checked_seed,
    make_config,
    one_of,
    thread_count,
    whole,
)
from peace_rl._pool import OpponentsLike, as_opponents
from peace_rl._starts import starts_of
from peace_rl._table import RENDER_MODES, Table, observation_box


class GymVectorEnv(gymnasium.vector.VectorEnv[Floats, ArrayLike, NDArray[Any]]):
    """What `gymnasium.make_vec("peace_rl:Peace-v0", num_envs)` gives.

    It returns what a `SyncVectorEnv` of `GymEnv`s would, in any `autoreset_mode`, but steps the
    games in Rust, on `threads` threads (`None` for all cores). An opponent is asked about many
    games at once, so only a function with a random stream of its own plays differently here.
    """

    render_mode: RenderMode
    _streak: IllegalStreak | None = None
    _step_limit: int | None = None
    _views: Sequence[GymEnv] = ()

    def __init__(
        self,
        num_envs: int = 1,
        players: int = 4,
        opponents: OpponentsLike = "greedy",
        *,
        seat: int | None = None,
        illegal_action: IllegalAction | None = None,
        render_mode: RenderMode = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int | None = 1,
        **options: Unpack[EnvOptions],
    ) -> None:
        config = make_config(players, **options)
        agents = as_opponents(opponents, config.view)
        self.num_envs = count = whole("num_envs", num_envs, 1, MAX_ENVS)
        self.render_mode = one_of("render_mode", render_mode, None, *RENDER_MODES)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {
            "render_modes": RENDER_MODES,
            "render_fps": 1,
            "autoreset_mode": self.autoreset_mode,
        }
        self.single_observation_space = observation_box(config)
        self.single_action_space = gymnasium.spaces.Discrete(config.actions)
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)

        self._tables = [Table(config, agents, seat) for _ in range(count)]
        self._threads = _native.Threads(thread_count(threads))
        self._players = config.players
        self._illegal_action = one_of(
            "illegal_action", "lose" if illegal_action is None else illegal_action, "raise", "lose"
        )
        self._streak = None if illegal_action else IllegalStreak()
        # Gymnasium writes -1 for no limit.
        if max_episode_steps is not None and max_episode_steps != -1:
            self._step_limit = whole("max_episode_steps", max_episode_steps, 1, 2**63 - 1)
        self._steps = np.zeros(count, np.int64)
        self._observations = np.zeros((count, config.features), np.float32)
        self._masks = np.zeros((count, config.actions), np.bool_)
        self._seats = np.zeros(count, np.int64)
        self._ended = np.zeros(count, np.bool_)
        self._needs_reset = True

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | Integers | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """Environment `i` gets `seed + i`. `options` may hold `reset_mask` and where to start."""
        starts: Sequence[_native.Record | None] = starts_of(options, "reset_mask") or [None]
        if len(starts) not in (1, self.num_envs):
            raise ValueError(f"{len(starts)} starts are given for {self.num_envs} environments")
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(f"reset_mask must hold {self.num_envs} booleans")
        if self._needs_reset and not chosen.all():
            raise gymnasium.error.ResetNeeded("reset all environments before some of them")
        for row, its_seed in enumerate(self._seeds(seed)):
            if chosen[row]:
                self._start(row, its_seed, starts[row % len(starts)])
        self._needs_reset = False
        return self._observations.copy(), self._info(chosen)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Ray hands arrays over read-only, and these are written in place."""
        self._steps = np.zeros(state["num_envs"], np.int64)
        for name, value in state.items():
            setattr(self, name, value.copy() if isinstance(value, np.ndarray) else value)

    def position(self, index: int) -> dict[str, Any]:
        """What the table knows in environment `index`."""
        return self._tables[index].position()

    def history(self, index: int) -> History:
        """The episode so far in environment `index`."""
        return self._tables[index].history()

    def events(self, index: int) -> list[Turn]:
        """The learner's last turn there and the opponents' since then, each with its events."""
        return self.history(index).since_move_of(int(self._seats[index]))

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Changes the opponents, or their pool, for every episode that is dealt from now on."""
        agents = as_opponents(opponents, self._tables[0].native.config.view)
        for table in self._tables:
            table.set_opponents(agents)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each environment's attribute `name`, called with the arguments if it is a method."""
        if name in ("reset", "step"):
            raise ValueError(f"call {name} on the vector environment itself")
        found = (getattr(env, name) for env in self._single_envs())
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Sets it in each environment, from a list or tuple or else to the same value."""
        listed = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(listed) != self.num_envs:
            raise ValueError(f"{len(listed)} values are given for {self.num_envs} environments")
        for env, value in zip(self._single_envs(), listed, strict=True):
            setattr(env, name, value)

    def _single_envs(self) -> Sequence[GymEnv]:
        """A `GymEnv` over each game, made when one is first asked for."""
        if not self._views:
            self._views = [GymEnv._over(table, self.render_mode) for table in self._tables]
        for env, mask, ended in zip(self._views, self._masks, self._ended, strict=True):
            env._mask, env._is_running = mask.copy(), not (ended or self._needs_reset)
        return self._views

    def _seeds(self, seed: int | Sequence[int | None] | Integers | None) -> Sequence[int | None]:
        if isinstance(seed, Sequence) or (isinstance(seed, np.ndarray) and seed.ndim > 0):
            if len(seed) != self.num_envs:
                raise ValueError(f"{len(seed)} seeds are given for {self.num_envs} environments")
            return [checked_seed(each) for each in seed]
        first = checked_seed(seed)  # type: ignore[arg-type]
        super().reset(seed=first)
        return [None if first is None else (first + row) % 2**64 for row in range(self.num_envs)]

    def _start(
        self, row: int, seed: int | None = None, start: _native.Record | None = None
    ) -> None:
        table = self._tables[row]
        table.reset(seed, start)
        self._seats[row] = seat = table.native.observer
        self._observations[row], self._masks[row] = table.native.observe(seat)
        self._ended[row], self._steps[row] = False, 0

    def step(
        self, actions: ArrayLike
    ) -> tuple[Floats, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """Takes an action in each environment. One that is being reset ignores its action."""
        restarting = self._ended.copy()
        if self._needs_reset or (self.autoreset_mode == AutoresetMode.DISABLED and any(restarting)):
            raise gymnasium.error.ResetNeeded("an environment has no episode running; call reset")
        numbers = action_array(actions, self.num_envs)
        illegal = self._find_illegal(numbers, ~restarting)

        # It stays so if an opponent fails.
        self._needs_reset = True
        rewards, terminated, truncated = self._play(numbers, ~(restarting | illegal))
        terminated |= illegal
        self._masks[illegal] = False
        self._steps += 1
        if self._step_limit:
            truncated |= (self._steps >= self._step_limit) & ~restarting
        self._ended = terminated | truncated
        if self._streak:
            self._streak.count(int(self._ended.sum()), int(illegal.sum()))
        for row in np.flatnonzero(restarting).tolist():
            self._start(row)
        everywhere = np.ones(self.num_envs, np.bool_)
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            info = self._restart_at_once(terminated, illegal) | self._info(everywhere)
        else:
            info = self._info(everywhere, illegal) | self._places(terminated, illegal)
        self._needs_reset = False
        if self.render_mode == "human":
            self.render()
        return self._observations.copy(), rewards, terminated, truncated, info

    def _find_illegal(self, actions: Integers, moving: Flags) -> Flags:
        in_range = (actions >= 0) & (actions < self._masks.shape[1])
        illegal: Flags = moving & ~(
            in_range & self._masks[np.arange(self.num_envs), actions * in_range]
        )
        if self._illegal_action == "raise" and illegal.any():
            row = int(illegal.argmax())
            refusal = self._tables[row].native.refusal(int(actions[row]))
            raise _native.IllegalActionError(f"environment {row}: {refusal}")
        return illegal

    def _play(self, actions: Integers, moving: Flags) -> tuple[NDArray[np.float64], Flags, Flags]:
        envs = [(row, self._tables[row].native) for row in np.flatnonzero(moving).tolist()]
        outcomes = np.zeros((self.num_envs, 3))
        if envs:
            outcomes[moving] = _native.step_each(
                self._threads, envs, actions, self._observations, self._masks
            )
        return outcomes[:, 0].copy(), outcomes[:, 1] > 0, outcomes[:, 2] > 0

    def _restart_at_once(self, terminated: Flags, illegal: Flags) -> dict[str, Any]:
        ended = self._ended.copy()
        final_info = self._info(ended, illegal) | self._places(terminated, illegal)
        final_observations = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended).tolist():
            final_observations[row] = self._observations[row].copy()
            self._start(row)
        final = {"final_obs": final_observations, "final_info": final_info}
        return final | {f"_{key}": ended.copy() for key in final}

    def _info(self, rows: Flags, illegal: Flags | None = None) -> dict[str, Any]:
        """Gymnasium pairs each key with `_key`, which says which rows have it."""
        info = {
            "action_mask": (self._masks & rows[:, None]).view(np.int8),
            "seat": self._seats * rows,
            "illegal_action": np.zeros_like(rows) if illegal is None else illegal,
        }
        return info | {f"_{key}": rows.copy() for key in info}

    def _places(self, terminated: Flags, illegal: Flags) -> dict[str, Any]:
        if not terminated.any():
            return {}
        places = self._players * illegal
        for row in np.flatnonzero(terminated & ~illegal).tolist():
            places[row] = self._tables[row].native.place(self._seats[row]) or 0
        return {"place": places, "_place": terminated.copy()}

    def action_masks(self) -> Flags:
        """Which actions are legal now, `[envs, actions]`."""
        return self._masks.copy()

    def render(self) -> Any:
        """Each table as text or pixels, by `render_mode`."""
        return tuple(table.render(self.render_mode) for table in self._tables)
