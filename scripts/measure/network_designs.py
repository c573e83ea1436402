"""Designs of value network for `networks.py` to compare. Each gives a logit for each seat."""

import torch
from torch import Tensor, nn

SEATS, RANKS, ACE, LOW_RANKS = 4, 13, 12, 3
TABLE_FEATURES, SEAT_FEATURES = 116, 227
Batch = dict[str, Tensor]


def linear(inputs: int, outputs: int, spread: float, *, bias: bool = False) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias=bias)
    nn.init.normal_(layer.weight, std=spread)
    return layer


def squared(sums: Tensor) -> Tensor:
    return sums.clamp(0, 8).square()


def neighbour(is_in: Tensor, step: int) -> Tensor:
    """For each seat, the next that is in, going one way round the table."""
    seats = torch.arange(SEATS, device=is_in.device).expand_as(is_in)
    found = seats
    for distance in range(SEATS - 1, 0, -1):
        other = (seats + step * distance) % SEATS
        found = torch.where(is_in.gather(1, other), other, found)
    return found


class SeatBlock(nn.Module):  # type: ignore[misc]
    """A block of `deepsets2`. In a ring, a seat also reads half of each neighbour's state."""

    def __init__(self, width: int, *, ring: bool, gated: bool) -> None:
        super().__init__()
        unit, hidden = width**-0.5, width * (1 + gated)
        self.own = linear(width, hidden, unit)
        self.context = linear(2 * width, hidden, 0.6 * unit, bias=True)
        self.ring = linear(width, hidden, 0.5 * unit) if ring else None
        self.out, self.gated = linear(width, width, 0.5 * unit), gated

    def forward(self, states: Tensor, is_in: Tensor, neighbours: Tensor | None) -> Tensor:
        present = is_in[..., None]
        mean = (states * present).sum(1) / present.sum(1)
        most = states.masked_fill(~present, -torch.inf).amax(1)
        sums = self.own(states) + self.context(torch.cat([mean, most], 1))[:, None]
        if self.ring is not None and neighbours is not None:
            sums = sums + self.ring(states.gather(1, neighbours))
        if not self.gated:
            return states + self.out(squared(sums))
        gate, value = sums.chunk(2, -1)
        return states + self.out(gate.clamp(0, 8) * value)


class CardBlock(nn.Module):  # type: ignore[misc]
    """Attention between cards, biased by which beats which and by where their owners sit."""

    HEADS, RELATIONS = 4, 3 * (SEATS + 1)

    def __init__(self, width: int) -> None:
        super().__init__()
        unit = width**-0.5
        self.mix, self.join = linear(width, 3 * width, unit), linear(width, width, 0.5 * unit)
        self.bias = nn.Parameter(torch.randn(self.RELATIONS * self.HEADS))
        self.up = linear(width, 2 * width, unit, bias=True)
        self.down = linear(2 * width, width, 0.3 * unit)

    def forward(self, tokens: Tensor, relations: Tensor, is_card: Tensor) -> Tensor:
        normed = nn.functional.rms_norm(tokens, tokens.shape[-1:])
        query, key, value = (
            self.mix(normed).unflatten(2, (3, self.HEADS, -1)).permute(2, 0, 3, 1, 4)
        )
        bias = (relations @ self.bias.view(self.RELATIONS, -1)).permute(0, 3, 1, 2)
        scores = query @ key.transpose(2, 3) * query.shape[-1] ** -0.5 + 2 * bias
        # A sigmoid, since a softmax cannot count.
        weights = (scores - 2).sigmoid() * is_card[:, None, None]
        tokens = tokens + self.join((weights @ value).transpose(1, 2).flatten(2))
        return tokens + self.down(
            squared(self.up(nn.functional.rms_norm(tokens, (tokens.shape[-1],))))
        )


class Cards(nn.Module):  # type: ignore[misc]
    """A token for each card in play. It gives the sum of each seat's tokens."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.embed = linear(RANKS + 1 + 2 * (SEATS + 1), width, 0.5)
        self.table = linear(TABLE_FEATURES, width, 0.03)
        self.blocks = nn.ModuleList(CardBlock(width) for _ in range(blocks))

    def forward(self, batch: Batch) -> Tensor:
        rank, seat, in_deck = batch["cards"].long().unbind(2)
        is_card = rank < RANKS

        def one_hot(numbers: Tensor, count: int) -> Tensor:
            return (numbers[..., None] == torch.arange(count, device=numbers.device)).float()

        kinds = torch.cat([one_hot(rank, RANKS + 1), one_hot(2 * seat + in_deck, 2 * SEATS + 2)], 2)
        tokens = self.embed(kinds) + self.table(batch["table"])[:, None]
        mine, theirs = rank[:, :, None], rank[:, None]
        upset = (mine == ACE) & (theirs < LOW_RANKS) | (theirs == ACE) & (mine < LOW_RANKS)
        result = (mine - theirs).sign() * (1 - 2 * upset.long()) + 1
        is_unseen = (seat[:, :, None] == SEATS) | (seat[:, None] == SEATS)
        distance = ((seat[:, None] - seat[:, :, None]) % SEATS).masked_fill(is_unseen, SEATS)
        relations = one_hot(3 * distance + result, CardBlock.RELATIONS)
        for block in self.blocks:
            tokens = block(tokens, relations, is_card)
        return (one_hot(seat, SEATS) * is_card[..., None]).transpose(1, 2) @ tokens


class Design(nn.Module):  # type: ignore[misc]
    """Blocks over the seats, which start from their features and, if there are any, their cards."""

    def __init__(
        self,
        width: int,
        blocks: int,
        *,
        ring: bool = False,
        gated: bool = False,
        cards: tuple[int, int] | None = None,
    ) -> None:
        super().__init__()
        self.table, self.seat = (
            linear(TABLE_FEATURES, width, 0.03),
            linear(SEAT_FEATURES, width, 0.045),
        )
        self.cards = cards and nn.Sequential(Cards(*cards), linear(cards[0], width, 0.01))
        self.blocks = nn.ModuleList(SeatBlock(width, ring=ring, gated=gated) for _ in range(blocks))
        self.value, self.width, self.is_ring = linear(width, 1, 0.2 * width**-0.5), width, ring

    def forward(self, batch: Batch) -> Tensor:
        is_in, neighbours = batch["is_in"], None
        states = self.table(batch["table"])[:, None] + self.seat(batch["seats"])
        states = (states + self.cards(batch) if self.cards else states).relu()
        if self.is_ring:
            both = torch.stack([neighbour(is_in, 1), neighbour(is_in, -1)], 2)
            neighbours = both.repeat_interleave(self.width // 2, 2)
        for block in self.blocks:
            states = block(states, is_in, neighbours)
        return self.value(states)[..., 0].masked_fill(~is_in, -1e4)


DESIGNS = {
    "seats-64x2": lambda: Design(64, 2),
    "seats-96x4": lambda: Design(96, 4),
    "seats-64x8": lambda: Design(64, 8),
    "seats-128x3": lambda: Design(128, 3),
    "seats-128x6": lambda: Design(128, 6),
    "ring-96x3": lambda: Design(96, 3, ring=True),
    "gated-96x3": lambda: Design(96, 3, gated=True),
    "cards-16x2": lambda: Design(64, 3, cards=(16, 2)),
    "cards-32x3": lambda: Design(64, 2, cards=(32, 3)),
}
