"""What frameworks assume of an environment. `python/examples` has the frameworks themselves."""

import sys
import warnings

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test
from support import LAST_BATTLE, TABLE_SIZES, last_legal, random_legal

import peace_rl


def play_to_the_end(env, rng):
    """Returns whether somebody went out before the last move."""
    went_out = False
    while not (any(env.terminations.values()) or any(env.truncations.values())):
        assert env.agents == env.possible_agents and not any(env.rewards.values())
        went_out |= any(seat["zone"] == "---" for seat in env.position()["seats"])
        env.step(random_legal(env.last()[0]["action_mask"], rng))
    return went_out


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("players", TABLE_SIZES)
def test_terminating_together_passes_pettingzoos_checker(players):
    api_test(peace_rl.env(players, terminate="together", reward="place"), 500)


def test_together_all_are_paid_and_terminate_in_the_last_step():
    env = peace_rl.env(4, terminate="together", reward="place")
    env.reset(seed=1)
    assert play_to_the_end(env, np.random.default_rng(1))
    assert all(env.terminations.values()) and not any(env.truncations.values())
    paid = {agent: (4 - info["place"]) / 3 for agent, info in env.infos.items()}
    assert env.rewards == pytest.approx(paid)
    for agent in env.agent_iter():
        assert env.last()[1] == pytest.approx(paid.pop(agent))
        env.step(None)
    assert not paid


def test_together_a_step_limit_truncates_all_and_an_illegal_action_terminates_all():
    env = peace_rl.env(3, terminate="together", max_steps=1, illegal_action="lose")
    env.reset(options={"position": LAST_BATTLE})
    env.step(0)
    assert list(env.truncations.values()) == [True] * 3 and not any(env.terminations.values())
    env.reset(options={"position": LAST_BATTLE})
    env.step(1)
    assert list(env.terminations.values()) == [True] * 3 and not any(env.truncations.values())


@pytest.mark.parametrize("framework", ["tianshou", "torchrl", "ray.rllib"])
def test_the_default_warns_only_where_it_would_mislead(framework, monkeypatch):
    monkeypatch.setitem(sys.modules, framework, sys)
    with pytest.warns(UserWarning, match='terminate="together"'):
        peace_rl.env(3).reset()
    with warnings.catch_warnings(action="error"):
        for env in [
            peace_rl.env(2),
            *(peace_rl.env(terminate=it) for it in ("when_out", "together")),
        ]:
            env.reset()


def test_a_learner_that_ignores_the_masks_is_warned():
    envs, single = peace_rl.GymVectorEnv(200), peace_rl.GymEnv()
    envs.reset(seed=1)
    with pytest.warns(UserWarning, match="200 episodes all ended in an illegal action"):
        envs.step(np.full(200, 4))
    with pytest.warns(UserWarning, match="200 episodes"):
        for _ in range(200):
            single.reset()
            single.step(4)


@pytest.mark.parametrize("players", [2, 5, 100])
def test_pictures_keep_their_size_and_follow_the_game(players):
    single = gymnasium.make("peace_rl:Peace-v0", players=players, render_mode="rgb_array")
    for env in [single, peace_rl.env(players, render_mode="rgb_array")]:
        env.reset(seed=1)
        first = env.render()
        assert first.dtype == np.uint8 and first.shape[2] == 3
        assert np.array_equal(first, env.render())
        env.step(1)
        assert env.render().shape == first.shape and not np.array_equal(env.render(), first)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_environment_takes_a_step_limit_seeds_and_calls_as_gymnasiums_own(mode):
    options = {"id": "peace_rl:Peace-v0", "num_envs": 3, "max_episode_steps": 5}
    ours = gymnasium.make_vec(**options, autoreset_mode=mode)
    theirs = gymnasium.make_vec(
        **options, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}
    )
    assert np.array_equal(ours.reset(seed=np.array([5, 1, 9]))[0], theirs.reset(seed=[5, 1, 9])[0])
    truncations = 0
    for _ in range(20):
        masks = np.stack(ours.call("action_masks"))
        assert np.array_equal(masks, theirs.call("action_masks"))
        assert ours.call("position") == theirs.call("position")
        found, expected = (envs.step(last_legal(None, masks))[:4] for envs in (ours, theirs))
        assert all(map(np.array_equal, found, expected))
        truncations += found[3].sum()
    assert truncations >= 9
    ours.set_attr("note", [1, 2, 3])
    assert ours.get_attr("note") == (1, 2, 3)
    with pytest.raises(ValueError, match="vector environment itself"):
        ours.call("reset")


def test_together_pays_those_who_were_out_at_the_start():
    seats = [*LAST_BATTLE["seats"], {"zone": "---", "place": 4}]
    env = peace_rl.env(4, terminate="together", reward="place")
    env.reset(options={"position": LAST_BATTLE | {"rules": {"players": 4}, "seats": seats}})
    env.step(2)
    assert list(env.rewards.values()) == pytest.approx([1, 2 / 3, 1 / 3, 0])
