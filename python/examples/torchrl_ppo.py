"""TorchRL's PPO loss learns by self-play through its PettingZoo wrapper.

pip install torchrl, then: python torchrl_ppo.py
"""

import torch
from measure import PLAYERS, measure
from network import Network
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs.libs.pettingzoo import PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import peace_rl

GAMES_PER_UPDATE, BATCH = 8, 256


def own_moves(game: TensorDict) -> TensorDict:
    """Each step's mover, with what its seat was paid at the end as the target."""
    seats = game["seats"].exclude("done", "terminated", "truncated")
    seats["value_target"] = game["next", "seats", "reward"][-1].expand(*seats.shape, 1)
    return seats[seats["mask"]]


def main(updates: int = 40, seed: int = 0) -> dict[str, peace_rl.Evaluation]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    table = peace_rl.env(PLAYERS, terminate="together", reward="place")
    groups = {"seats": table.possible_agents}
    env = PettingZooWrapper(table, use_mask=True, group_map=groups, seed=seed)

    network = Network(PLAYERS)
    both = TensorDictModule(network, [("observation", "observation")], ["logits", "state_value"])
    actor = ProbabilisticActor(
        both,
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    loss = ClipPPOLoss(actor, both, functional=False, normalize_advantage=True)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.005)

    def act(step: TensorDict) -> TensorDict:
        actor(step["seats"])
        return step

    for _ in range(updates):
        with torch.no_grad():
            moves = torch.cat(
                [own_moves(env.rollout(10_000, act)) for _ in range(GAMES_PER_UPDATE)]
            )
        moves["advantage"] = moves["value_target"] - moves["state_value"]
        for batch in moves[torch.randperm(len(moves))].chunk(max(1, len(moves) // BATCH)):
            losses = loss(batch)
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimiser.step()
    return measure(network)


if __name__ == "__main__":
    main()
