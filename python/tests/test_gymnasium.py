import pickle
import shlex
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from support import (
    BLIND_ATTACK,
    COPIERS,
    HOUSE_RULES,
    LAST_BATTLE,
    POSITION,
    ROOT,
    TABLE_SIZES,
    last_legal,
    random_legal,
)

import peace_rl

ID = "peace_rl:Peace-v0"


def play_out(env):
    steps = []
    while not (steps and any(steps[-1][2:4])):
        steps.append(env.step(last_legal(None, env.action_masks())))
    return steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"view": "table", "reward": "place", **HOUSE_RULES}])
@pytest.mark.parametrize("players", TABLE_SIZES)
def test_gymnasiums_own_check_passes(players, options):
    check_env(gymnasium.make(ID, players=players, opponents="greedy", **options))


def test_the_mean_return_is_the_win_rate_of_the_reference_figures():
    """One greedy among three random players wins 74.7%; 600 games have a deviation of 1.8%."""
    env, greedy = gymnasium.make(ID, opponents="random"), peace_rl.Agent("greedy")
    wins, seats = 0, set()
    for seed in range(600):
        _, info = env.reset(seed=seed)
        terminated = False
        while not terminated:
            _, reward, terminated, _, info = env.step(greedy.action(env.position(), seed=seed))
        assert (reward == 1) == (info["place"] == 1)
        wins += reward
        seats.add(info["seat"])
    assert wins / 600 == pytest.approx(0.747, abs=0.06)
    assert seats == {0, 1, 2, 3}


def test_opponents_sit_in_turn_order_and_may_be_functions():
    calls = []

    def passer(observations, masks):
        calls.append(observations.shape)
        return masks.argmax(1)

    env = gymnasium.make(ID, players=3, opponents=["random", passer], seat=1, view="table")
    _, info = env.reset(seed=1)
    assert (info["seat"], calls, env.position()["passes"]) == (1, [(1, 157)], 1)
    with pytest.raises(ValueError, match="2 opponents are given for 3 seats"):
        gymnasium.make(ID, opponents=["greedy", "random"])


def test_options_survive_a_seeded_reset():
    env = gymnasium.make(ID, players=3, seat=2, max_steps=4, **HOUSE_RULES)
    for seed in [1, None, 2]:
        assert env.reset(seed=seed)[1]["seat"] == 2
        assert env.position()["rules"] == {"players": 3, **HOUSE_RULES}
        assert [step[3] for step in play_out(env)] == [False, False, False, True]


@pytest.mark.parametrize("action", [BLIND_ATTACK, 29, -1])
def test_an_illegal_action_ends_the_episode_as_a_loss(action):
    env = gymnasium.make(ID, reward="place")
    first, _ = env.reset(seed=1)
    observation, reward, terminated, truncated, info = env.step(action)
    assert (reward, terminated, truncated) == (0, True, False)
    assert (info["illegal_action"], info["place"]) == (True, 4)
    assert np.array_equal(observation, first)
    assert not env.action_masks().any()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_an_illegal_action_can_raise_instead():
    env, twin = gymnasium.make(ID, illegal_action="raise"), gymnasium.make(ID)
    env.reset(seed=1)
    twin.reset(seed=1)
    with pytest.raises(peace_rl.IllegalActionError, match="action 4"):
        env.step(BLIND_ATTACK)
    assert data_equivalence(play_out(env), play_out(twin), exact=True)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_goes_on_alike_even_without_the_model_file(copier, model_file):
    env = gymnasium.make(ID, opponents=["random", f"search:model={model_file},sims=4", last_legal])
    env.reset(seed=2)
    env.step(0)
    model_file.unlink()
    twin = copier(env)
    assert data_equivalence(play_out(twin), play_out(env), exact=True)
    assert data_equivalence(twin.reset(), env.reset(), exact=True)


def test_a_game_can_start_from_a_position():
    env = gymnasium.make(ID, players=3, render_mode="ansi")
    env.reset(options={"position": LAST_BATTLE})
    assert env.step(2)[1:3] == (1, True)
    assert env.render().endswith("seat 0 has won")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_the_vector_environment_equals_gymnasiums_own(mode, threads):
    options = {"players": 3, "opponents": "random", "reward": "place", "max_steps": 28}
    ours = gymnasium.make_vec(ID, 6, autoreset_mode=mode, threads=threads, **options)
    theirs = gymnasium.make_vec(ID, 6, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(ours, peace_rl.GymVectorEnv)
    assert ours.metadata["autoreset_mode"] is mode
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert data_equivalence(ours.reset(seed=9), theirs.reset(seed=9), exact=True)
    rng, endings = np.random.default_rng(0), np.zeros(3)
    for _ in range(300):
        masks = ours.action_masks()
        actions = random_legal(masks | (rng.random((6, 1)) < 0.02), rng)
        step = ours.step(actions)
        assert data_equivalence(step, theirs.step(actions), exact=True)
        _, rewards, terminated, truncated, info = step
        endings += (
            rewards.sum(),
            truncated.sum(),
            sum(info.get("final_info", info)["illegal_action"]),
        )
        if mode is AutoresetMode.DISABLED and (ended := terminated | truncated).any():
            both = (envs.reset(options={"reset_mask": ended}) for envs in (ours, theirs))
            assert data_equivalence(*both, exact=True)
    assert endings.all()


@pytest.mark.parametrize("copier", COPIERS)
def test_a_vector_environment_can_refuse_an_action_and_be_copied(copier):
    envs = gymnasium.make_vec(ID, 3, illegal_action="raise", threads=2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([0, 0, 0])
    envs.reset(seed=[5, 1, 3])
    envs.step([1, 1, 0])
    twin = copier(envs)
    with pytest.raises(peace_rl.IllegalActionError, match="environment 1: action 1"):
        envs.step([0, 1, 1])
    for _ in range(60):
        actions = last_legal(None, envs.action_masks())
        assert data_equivalence(envs.step(actions), twin.step(actions), exact=True)


def test_gymnasiums_vector_wrappers_work():
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(ID, 8))
    envs = gymnasium.wrappers.vector.NormalizeObservation(envs)
    _, info = envs.reset(seed=0)
    while "episode" not in info:
        *_, terminated, _, info = envs.step(envs.action_space.sample(tuple(info["action_mask"])))
    assert np.array_equal(info["_episode"], terminated)
    assert not info["illegal_action"].any()


@pytest.mark.parametrize("copier", COPIERS)
def test_copies_of_a_new_environment_play_other_games(copier):
    env = gymnasium.make("peace_rl:Peace-v0", players=8)
    assert not np.array_equal(copier(env).reset()[0], copier(env).reset()[0])


def test_a_vector_environment_works_from_read_only_buffers():
    envs, buffers = gymnasium.make_vec("peace_rl:Peace-v0", 2), []
    data = pickle.dumps(envs, protocol=5, buffer_callback=buffers.append)
    copied = pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])
    assert np.array_equal(copied.reset(seed=1)[0], envs.reset(seed=1)[0])
    assert copied.position(1) == envs.position(1)


def test_a_named_function_sees_the_view_of_its_table():
    widths = set()

    def watcher(observations, masks):
        widths.add(observations.shape[1])
        return last_legal(observations, masks)

    named = peace_rl.Agent(watcher, name="named")
    env = gymnasium.make("peace_rl:Peace-v0", opponents=named, view="table", seat=1)
    observation, _ = env.reset(seed=1)
    assert widths == {len(observation)}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_outside_bot_plays_in_forked_workers_and_then_in_their_parent():
    bot = peace_rl.Agent(f"exec:{shlex.join([sys.executable, str(ROOT / 'examples/bot.py')])}")
    envs = gymnasium.make_vec(
        "peace_rl:Peace-v0", 2, vectorization_mode="async", opponents=bot, seat=1
    )
    assert envs.reset(seed=1)[1]["action_mask"].any()
    envs.close()
    assert bot.move(POSITION) in peace_rl.legal_moves(POSITION)
