"""RLlib's PPO learns by self-play, with one policy in every seat of the PettingZoo environment.

pip install "ray[rllib]" torch, then: python rllib_ppo.py
"""

from typing import Any

import torch
from measure import PLAYERS, measure
from network import Network
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env

import peace_rl


class Module(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    def setup(self) -> None:
        self.network = Network(PLAYERS)

    def _forward(self, batch: Any, **_: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        logits = self.network(seen["observation"])[0]
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: Any, embeddings: Any = None) -> torch.Tensor:
        return self.network(batch[Columns.OBS]["observation"])[1][:, 0]


def make_env(_: Any) -> PettingZooEnv:
    # A few games reach the step limit, which shows that truncation works too.
    return PettingZooEnv(peace_rl.env(PLAYERS, terminate="together", reward="place", max_steps=150))


def main(updates: int = 15, seed: int = 0) -> dict[str, peace_rl.Evaluation]:
    torch.set_num_threads(1)
    register_env("peace", make_env)
    algorithm = (
        PPOConfig()
        .environment("peace", disable_env_checking=True)
        .env_runners(num_env_runners=0, num_envs_per_env_runner=8, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=Module))
        .training(lr=0.005, gamma=1.0, lambda_=0.8, num_epochs=3, minibatch_size=512)
        .debugging(seed=seed)
        .build_algo()
    )
    for _ in range(updates):
        games = algorithm.train()["env_runners"]["num_episodes_lifetime"]
        print(f"{games:.0f} games have ended")
    return measure(algorithm.get_module("shared").network)


if __name__ == "__main__":
    main()
