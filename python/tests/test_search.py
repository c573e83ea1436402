import copy
import functools
import pickle

import numpy as np
import pytest
from support import COPIERS, HOUSE_RULES, LAST_BATTLE, POSITION

import peace_rl
from peace_rl import State

DUEL = "2QA [3QT6], 598 [8A7K], main 0"


def by_cards(obs, mask):
    """Likes all moves, and rates a seat by the size of its deck."""
    players = (mask.shape[1] + 7) // 9
    fields = peace_rl.observation_fields(players)
    sizes = obs[:, [fields[f"player_{seat}.deck_size"].start for seat in range(players)]]
    return np.zeros(mask.shape), np.exp(10 * sizes)


def test_a_search_makes_a_poor_evaluator_strong_and_gives_it_batches_of_whole_turns():
    sizes = []

    def evaluator(obs, mask):
        assert obs.shape[1] == 337 and mask.any(axis=1).all()
        sizes.append(len(obs))
        return by_cards(obs, mask)

    result = peace_rl.evaluate(peace_rl.search(evaluator, sims=32), "random", games=100, seed=1)
    assert result["ci95"][0] > 0.45 and max(sizes) > 200


def test_targets_have_the_evaluators_form_and_do_not_depend_on_the_batch():
    envs = peace_rl.VectorEnv(6, 3, **HOUSE_RULES)
    envs.reset(1)
    _, mask, *_ = envs.step([1] * 6)
    agent, positions = peace_rl.search(by_cards, 64), [envs.position(row) for row in range(6)]
    found = agent.targets(envs)
    assert np.allclose(found.policy.sum(1), 1) and np.array_equal(found.policy > 0, mask)
    assert np.allclose(found.values.sum(1), 1) and found.values.shape == (6, 3)
    assert list(found.actions) == [agent.action(position) for position in positions]
    one_by_one = peace_rl.search(by_cards, 64, batch=1).targets(positions)
    assert all(map(np.array_equal, found, one_by_one))
    drawn = [tuple(agent.targets(envs, self_play=True, seed=seed).actions) for seed in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


def test_values_go_in_turn_order_from_the_mover():
    mirrored = LAST_BATTLE | {
        "turn": 1,
        "seats": [{"zone": "5--"}, {"zone": "K--"}, {"zone": "---"}],
    }
    found = peace_rl.search(by_cards, 200).targets([LAST_BATTLE, mirrored])
    assert (found.values[:, 0] > 0.95).all() and found.values[0, 2] == found.values[1, 1] == 0


@pytest.mark.parametrize("copier", COPIERS)
def test_a_search_agent_is_copied_and_sees_the_view_of_its_table(copier):
    agent = peace_rl.search(by_cards, 20, name="mine")
    assert (copier(agent).name, copier(agent).move(POSITION)) == ("mine", agent.move(POSITION))
    widths = set()

    def blank(obs, mask):
        widths.add(obs.shape[1])
        return np.zeros(mask.shape), np.zeros((len(obs), 4))

    peace_rl.evaluate(peace_rl.search(blank, 2), games=4, view="table")
    assert widths == {peace_rl.VectorEnv(1, view="table").num_features}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda logits, values: logits, "must return"),
        (lambda logits, values: (logits, values[:, 0]), "values \\[batch, players\\]"),
        (lambda logits, values: (logits[:, 1:], values), "logits must have the shape"),
        (lambda logits, values: (logits, -values), "must be chances to win"),
        (lambda logits, values: (logits + np.nan, values), "not a number"),
        (lambda logits, values: 1 // 0, "by zero"),
    ],
)
def test_a_wrong_answer_is_named(answer, reason):
    agent = peace_rl.search(lambda obs, mask: answer(*by_cards(obs, mask)), 8)
    for call in [agent.move, lambda position: agent.targets([position])]:
        with pytest.raises((TypeError, ValueError, RuntimeError, ZeroDivisionError), match=reason):
            call(POSITION)


@functools.cache
def chance_of(state, seat):
    """Expectimax on the public API alone."""
    if state.is_over:
        return float(state.places[seat] == 1)
    if state.is_chance:
        return sum(odds * chance_of(state.reveal(it), seat) for it, odds in state.chance_outcomes())
    best = max if state.seat == seat else min
    return best(chance_of(state.play(each.actions[0]), seat) for each in state.move_classes())


def test_a_search_of_ones_own_on_states_finds_what_the_solver_finds():
    state = State("2Q9 [3], 5Q8 [A], main 0")
    solved = state.solve()
    assert len({chance for _, chance in solved}) > 1
    assert sorted(move for move, _ in solved) == sorted(state.legal_moves())
    for move, chance in solved:
        assert chance_of(state.play(move), 0) == pytest.approx(chance)
    assert State(DUEL).solve(nodes=10) is None
    with pytest.raises(ValueError, match="two players left"):
        State(POSITION).solve()


def test_a_state_is_a_value_at_every_step_of_a_game():
    env, rng = peace_rl.env(3, **HOUSE_RULES), np.random.default_rng(1)
    env.reset(seed=4)
    state = State.deal(3, seed=4, **HOUSE_RULES)
    assert state == State(env.position())
    while not state.is_over:
        assert state.legal_actions() == list(np.flatnonzero(state.observe()[1]))
        begun = state.play(rng.choice(state.legal_actions()))
        state = begun.sample(seed=1)
        assert {begun, state} == set(pickle.loads(pickle.dumps([begun, state])))
        assert begun.is_chance == bool(begun.chance_outcomes()) and not state.is_chance
    assert sorted(state.places) == [1, 2, 3]


def test_a_state_refuses_what_cannot_happen():
    state = State(POSITION)
    with pytest.raises(peace_rl.IllegalActionError):
        state.play("cx0a")
    with pytest.raises(ValueError, match="card"):
        state.reveal("K")
    with pytest.raises(ValueError, match="chance node"):
        state.play("flip").observe()


@pytest.mark.parametrize("make", [peace_rl.env, lambda: peace_rl.GymEnv(seat=0)])
def test_a_fork_hides_the_cards_that_a_copy_knows(make):
    env = make()
    env.reset(seed=1)

    def flipped(other):
        other.step(1)
        return other.history()[0]["events"][0]["card"]

    assert len({flipped(env.fork(seed)) for seed in range(20)}) > 5
    assert flipped(env.fork(3)) == flipped(env.fork(3))
    assert flipped(copy.deepcopy(env)) == flipped(env)
