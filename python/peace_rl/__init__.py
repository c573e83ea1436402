"""The card game Peace for reinforcement learning.

`env` is a PettingZoo environment, `gymnasium.make("peace_rl:Peace-v0")` seats one learner against
built-in agents, and `VectorEnv` steps many games at once. `evaluate` and `tournament` measure any
`Agent`, your own functions included, and `search` runs our tree search on your network.
`peace_rl.records` reads and writes games. `peace_rl.torch`, `peace_rl.openspiel` and `peace_rl.ray`
need extras.
"""

import importlib
from types import ModuleType

import gymnasium

from peace_rl import records
from peace_rl._aec import AECEnv, env
from peace_rl._agent import Agent, Analysis, Policy, serve
from peace_rl._arena import Evaluation, Tournament, evaluate, tournament
from peace_rl._compare import Comparison, compare
from peace_rl._gym import GymEnv
from peace_rl._gym_vector import GymVectorEnv
from peace_rl._history import History, Turn
from peace_rl._native import VERSION, IllegalActionError
from peace_rl._pool import Pool
from peace_rl._positions import (
    Position,
    action_to_move,
    legal_moves,
    move_to_action,
    observation_fields,
    observe,
)
from peace_rl._review import Review, analyze, review
from peace_rl._search import SearchAgent, Targets, search
from peace_rl._state import MoveClass, State
from peace_rl._vector import VectorEnv

__version__ = VERSION

__all__ = [
    "AECEnv",
    "Agent",
    "Analysis",
    "Comparison",
    "Evaluation",
    "GymEnv",
    "GymVectorEnv",
    "History",
    "IllegalActionError",
    "MoveClass",
    "Policy",
    "Pool",
    "Position",
    "Review",
    "SearchAgent",
    "State",
    "Targets",
    "Tournament",
    "Turn",
    "VectorEnv",
    "action_to_move",
    "analyze",
    "compare",
    "env",
    "evaluate",
    "legal_moves",
    "move_to_action",
    "observation_fields",
    "observe",
    "records",
    "review",
    "search",
    "serve",
    "tournament",
]

# Gymnasium's default wrappers would hide `action_masks`, and `GymEnv` checks the order itself.
gymnasium.register(
    "Peace-v0",
    entry_point="peace_rl:GymEnv",
    vector_entry_point="peace_rl:GymVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)


def __getattr__(name: str) -> ModuleType:
    """The modules that need an extra are imported when they are first used."""
    if name in ("openspiel", "ray", "torch"):
        return importlib.import_module(f"peace_rl.{name}")
    raise AttributeError(f"module 'peace_rl' has no attribute {name!r}")
