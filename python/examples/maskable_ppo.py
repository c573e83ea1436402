"""sb3-contrib's MaskablePPO learns to beat a table of `greedy`, and then enters the arena.

pip install sb3-contrib, then: python maskable_ppo.py
"""

import argparse
from typing import Any

import torch
from measure import PLAYERS, measure
from network import Network
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.env_util import make_vec_env

import peace_rl


class Extractor(Network):
    """The network in the shape that Stable-Baselines3 asks for."""

    latent_dim_pi = latent_dim_vf = 1

    def forward_actor(self, observations: torch.Tensor) -> torch.Tensor:
        return self(observations)[0]

    def forward_critic(self, observations: torch.Tensor) -> torch.Tensor:
        return self(observations)[1]


class Policy(MaskableActorCriticPolicy):  # type: ignore[misc]
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = Extractor(PLAYERS)

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        # The network already gives logits and values.
        self.action_net = self.value_net = torch.nn.Identity()


def main(steps: int = 300_000, seed: int = 0) -> dict[str, peace_rl.Evaluation]:
    torch.set_num_threads(1)
    envs = make_vec_env("peace_rl:Peace-v0", 128, seed, env_kwargs={"opponents": "greedy"})
    model = MaskablePPO(
        Policy,
        envs,
        learning_rate=0.005,
        n_steps=64,
        batch_size=1024,
        n_epochs=3,
        gamma=1.0,
        gae_lambda=0.8,
        policy_kwargs={"ortho_init": False},
        seed=seed,
        device="cpu",
        verbose=1,
    )
    model.learn(steps, log_interval=10)
    return measure(model.policy.mlp_extractor)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=argparse.SUPPRESS)
    main(**vars(parser.parse_args()))
