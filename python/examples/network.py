"""A small network that the examples share.

A plain MLP must learn what a pair of cards means at every pair of slots anew, which takes many
millions of steps. This one scores all attacks with the same weights, and learns in a minute.
"""

import torch
from torch import Tensor, nn

import peace_rl

RANKS = 13


def pair_features() -> Tensor:
    """`[their card, my card, feature]`: how two ranks compare. Which one wins is left to learn."""
    theirs, mine = torch.meshgrid(*[torch.linspace(-1, 1, RANKS)] * 2, indexing="ij")
    orders = [mine > theirs, mine == theirs, mine < theirs, (mine - theirs).abs() > 1.6]
    scales = [torch.ones(RANKS, RANKS), mine, theirs]
    return torch.stack([order * scale for order in orders for scale in scales], dim=-1)


class Network(nn.Module):  # type: ignore[misc]
    """From observations to a logit for each action, and to `values` numbers."""

    def __init__(self, players: int, width: int = 64, values: int = 1) -> None:
        super().__init__()
        fields = peace_rl.observation_fields(players)
        seats = [f"player_{distance}" for distance in range(players)]
        starts = [[fields[f"{seat}.slot_{slot}"].start for slot in "abc"] for seat in seats]
        self.ranks = torch.tensor(starts)[..., None] + torch.arange(RANKS)
        counts = ["main_pile", "passes", "players_in", *(f"{seat}.deck_size" for seat in seats)]
        self.counts = torch.tensor([fields[name].start for name in counts])
        self.pairs = pair_features()

        def head(outputs: int) -> nn.Module:
            inputs = len(counts) + 1 + 2 * players
            return nn.Sequential(nn.Linear(inputs, width), nn.Tanh(), nn.Linear(width, outputs))

        # A logit for pass, flip and each opponent, and a weight for each feature of a pair.
        self.parts = [2, players - 1, self.pairs.shape[-1]]
        self.actor, self.critic = head(sum(self.parts)), head(values)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        cards = observations[:, self.ranks]  # [batch, seat, slot, rank], one-hot or all zero
        ranks, counts = cards.sum(2), 4 * observations[:, self.counts]
        strength = ranks @ torch.linspace(-1, 1, RANKS)
        summary = torch.cat([counts, (counts[:, :1] > 0), ranks.sum(2) - 2, strength], dim=1)

        quiet, targets, weights = self.actor(summary).split(self.parts, dim=1)
        scores = torch.einsum("bf,tmf->btm", weights, self.pairs)
        attacks = cards[:, 1:].flatten(1, 2) @ scores @ cards[:, 0].transpose(1, 2)
        attacks = attacks.flatten(1) + targets.repeat_interleave(9, dim=1)
        return torch.cat([quiet, attacks], dim=1), self.critic(summary)
