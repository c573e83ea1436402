from collections import Counter

import numpy as np
import pytest
from support import COPIERS, last_legal

import peace_rl

MAKERS = [
    lambda count, **options: peace_rl.VectorEnv(count, history=True, **options),
    peace_rl.GymVectorEnv,
]


def step(envs):
    masks = [peace_rl.observe(envs.position(row))[1] for row in range(envs.num_envs)]
    return envs.step(last_legal(None, np.stack(masks)))


def seated(envs):
    return [envs.history(row).record()["players"] for row in range(envs.num_envs)]


@pytest.mark.parametrize("make", MAKERS)
def test_a_function_is_asked_about_all_games_at_once(make):
    batches = []

    def passive(obs, mask):
        batches.append(len(mask))
        return mask.argmax(1)

    envs = make(256, opponents=passive, seat=0)
    envs.reset(seed=1)
    envs.step(np.ones(256, int))
    assert batches == [256] * 3


def test_each_opponent_is_asked_once_for_the_answers_and_once_for_new_deals():
    asked = Counter()

    def opponent(name):
        return lambda obs, mask: asked.update([name]) or last_legal(obs, mask)

    envs = peace_rl.VectorEnv(64, opponents=[opponent(name) for name in "abc"])
    obs, mask, _ = envs.reset(1)
    for _ in range(100):
        asked.clear()
        obs, mask, *_ = envs.step(last_legal(obs, mask))
        assert max(asked.values()) <= 2


@pytest.mark.parametrize("make", MAKERS)
def test_seats_are_drawn_by_weight_and_a_new_pool_waits_for_the_next_deal(make):
    envs = make(400, opponents=peace_rl.Pool({"random": 3, "greedy": 1, "heuristic": 0}))
    envs.reset(seed=1)
    before = seated(envs)
    counts = Counter(name for names in before for name in names)
    assert counts.keys() == {"learner", "random", "greedy"} and 250 < counts["greedy"] < 350
    envs.set_opponents(peace_rl.Pool(["heuristic"]))
    step(envs)
    assert seated(envs) == before
    envs.reset()
    assert {name for names in seated(envs) for name in names} == {"learner", "heuristic"}


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("make", MAKERS)
def test_a_copy_keeps_those_who_are_seated_and_the_pool_that_follows(make, copier):
    envs = make(8, opponents=peace_rl.Pool(["random", "policy", last_legal]))
    envs.reset(seed=1)
    envs.set_opponents(peace_rl.Pool(["greedy", "heuristic"], [1, 2]))
    twin = copier(envs)
    for _ in range(80):
        if isinstance(envs, peace_rl.GymVectorEnv):
            actions = last_legal(None, envs.action_masks())
            assert np.array_equal(envs.step(actions)[0], twin.step(actions)[0])
        else:
            assert np.array_equal(step(envs)[0], step(twin)[0])
    assert seated(twin) == seated(envs) and "heuristic" in str(seated(twin))


def test_batches_and_threads_change_no_game():
    pool = peace_rl.Pool(["random", "policy", last_legal])
    envs = [peace_rl.VectorEnv(12, opponents=pool, threads=threads) for threads in (1, 3)]
    single = peace_rl.GymEnv(opponents=pool)
    (obs, mask, _), _ = (each.reset(5) for each in envs)
    alone, _ = single.reset(seed=5 + 7)
    for _ in range(120):
        assert np.array_equal(obs[7], alone)
        actions = last_legal(obs, mask)
        (obs, mask, *_), (other, *_) = (each.step(actions) for each in envs)
        assert np.array_equal(obs, other)
        alone, _, ended, *_ = single.step(actions[7])
        alone = single.reset()[0] if ended else alone


@pytest.mark.parametrize("weights", [[0, 0], [1, -1], [1, float("nan")], [1, float("inf")], [1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weights"):
        peace_rl.Pool(["random", "greedy"], weights)


def test_an_environment_without_a_learner_takes_no_opponents():
    with pytest.raises(ValueError, match="takes no opponents"):
        peace_rl.VectorEnv(2).set_opponents("greedy")
