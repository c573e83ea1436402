"""The Gymnasium environment."""

import warnings
from typing import Any, SupportsIndex, Unpack

import gymnasium
import numpy as np

from peace_rl._history import Turn
from peace_rl._native import IllegalActionError
from peace_rl._options import (
    EnvOptions,
    Flags,
    Floats,
    IllegalAction,
    RenderMode,
    action_number,
    checked_seed,
    make_config,
    one_of,
)
from peace_rl._pool import OpponentsLike, as_opponents
from peace_rl._starts import start_of
from peace_rl._table import RENDER_MODES, AtTable, Table, observation_box

_ILLEGAL_BEFORE_WARNING = 200


class IllegalStreak:
    """Warns of a learner that ignores the masks, whose episodes would only look like losses."""

    def __init__(self) -> None:
        self._episodes = 0

    def count(self, ended: int, illegal: int) -> None:
        before = self._episodes
        self._episodes = before + illegal if illegal == ended else 0
        if before < _ILLEGAL_BEFORE_WARNING <= self._episodes:
            warnings.warn(
                f"the last {self._episodes} episodes all ended in an illegal action, which counts "
                'as a loss. Choose among action_masks() or info["action_mask"], as MaskablePPO '
                'does, or pass illegal_action="lose" if this is what you want.',
                stacklevel=3,
            )


class GymEnv(AtTable, gymnasium.Env[Floats, SupportsIndex]):
    """One learner against `opponents`: one agent for all, a list in turn order, or a `Pool`.

    The learner's seat is drawn for each episode unless `seat` is given. The options are `decks`,
    `reinforcement_decks`, `blind_attacks`, `view`, `reward` and `max_steps`. An illegal action
    ends the episode as a loss and sets `info["illegal_action"]`; with `illegal_action="raise"` it
    raises `IllegalActionError` and changes nothing.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012
    render_mode: RenderMode
    # The first release's pickles have none.
    _streak: IllegalStreak | None = None

    def __init__(
        self,
        players: int = 4,
        opponents: OpponentsLike = "greedy",
        *,
        seat: int | None = None,
        illegal_action: IllegalAction | None = None,
        render_mode: RenderMode = None,
        **options: Unpack[EnvOptions],
    ) -> None:
        config = make_config(players, **options)
        self._attach(Table(config, as_opponents(opponents, config.view), seat), render_mode)
        self._illegal_action = one_of(
            "illegal_action", "lose" if illegal_action is None else illegal_action, "raise", "lose"
        )
        self._streak = None if illegal_action else IllegalStreak()

    @classmethod
    def _over(cls, table: Table, render_mode: RenderMode) -> "GymEnv":
        """One game of a vector environment."""
        env = cls.__new__(cls)
        env._attach(table, render_mode)
        return env

    def _attach(self, table: Table, render_mode: RenderMode) -> None:
        config = table.native.config
        self._table, self._players = table, config.players
        self._illegal_action, self._is_running = "lose", False
        self._mask = np.zeros(config.actions, np.bool_)
        self.render_mode = one_of("render_mode", render_mode, None, *RENDER_MODES)
        self.observation_space = observation_box(config)
        self.action_space = gymnasium.spaces.Discrete(config.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Deals a game, or goes on from the `position` or the `record` in `options`."""
        start = start_of(options)
        super().reset(seed=checked_seed(seed))
        self._table.reset(seed, start)
        self._is_running = True
        return self._report(terminated=False, illegal=False)

    def step(self, action: SupportsIndex) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Moves for the learner, and lets the opponents answer."""
        if not self._is_running:
            raise gymnasium.error.ResetNeeded("no episode is running; call reset")
        native, number = self._table.native, action_number(action)
        refusal = native.refusal(number)
        if refusal and self._illegal_action == "raise":
            raise IllegalActionError(refusal)
        # It stays so if an opponent fails.
        self._is_running = False
        reward, terminated, truncated = 0.0, True, False
        if not refusal:
            rewards, terminated, truncated = native.step(number)
            reward = rewards[native.observer]
        self._is_running = not (terminated or truncated)
        if self._streak and not self._is_running:
            self._streak.count(1, bool(refusal))
        observation, info = self._report(terminated, illegal=bool(refusal))
        return observation, reward, terminated, truncated, info

    def _report(self, terminated: bool, illegal: bool) -> tuple[Floats, dict[str, Any]]:
        native = self._table.native
        seat = native.observer
        observation, self._mask = native.observe(seat)
        self._mask &= not terminated
        info = {"action_mask": self._mask.astype(np.int8), "seat": seat, "illegal_action": illegal}
        if terminated:
            info["place"] = self._players if illegal else native.place(seat)
        if self.render_mode == "human":
            self.render()
        return observation, info

    def action_masks(self) -> Flags:
        """Which actions are legal now, under the name that sb3-contrib looks for."""
        return self._mask.copy()

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Changes the opponents, or their pool, from the next episode on."""
        self._table.set_opponents(as_opponents(opponents, self._table.native.config.view))

    def events(self) -> list[Turn]:
        """The learner's last turn and the opponents' since then, each with its events."""
        return self.history().since_move_of(self._table.native.observer)

    def render(self) -> Any:
        """The table as text or pixels, by `render_mode`."""
        return self._table.render(self.render_mode)
