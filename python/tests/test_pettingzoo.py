import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from support import (
    BLIND_ATTACK,
    COPIERS,
    HOUSE_RULES,
    LAST_BATTLE,
    TABLE_SIZES,
    last_legal,
)

import peace_rl


def play_out(env, turns=10**6):
    """Every agent's view of each step."""
    steps = []
    for agent in env.agent_iter(turns):
        seen, reward, terminated, truncated, info = env.last()
        steps.append((agent, seen["observation"].tobytes(), reward, terminated, truncated, info))
        env.step(None if terminated or truncated else last_legal(None, seen["action_mask"]))
    return steps


# Like PettingZoo's own card games, we show an agent that is done an empty mask, and observations
# are dictionaries. Its older checker warns of those unless the game is one of its own.
@pytest.mark.filterwarnings(
    "error",
    "ignore:Action mask numpy array is all zeros",
    "ignore:Observation space for each agent probably",
    "ignore:Observation is not a NumPy array",
)
@pytest.mark.parametrize("options", [{}, {"view": "table", "max_steps": 30, **HOUSE_RULES}])
@pytest.mark.parametrize("players", TABLE_SIZES)
def test_pettingzoos_own_checks_pass(players, options):
    api_test(peace_rl.env(players, **options), num_cycles=1000)
    seed_test(lambda: peace_rl.env(players, **options))


def test_the_table_renders_as_text(capsys):
    render_test(peace_rl.env)
    capsys.readouterr()
    text = (
        "  seat  a b c  deck\n"
        ">    0  K - -  none\n"
        "     1  5 - -  none\n"
        "     2  - - -  none, place 3\n"
        f"main pile 0, passes 0, casualties {LAST_BATTLE['casualties']}\n"
        "seat 0 to move"
    )
    for mode in ["ansi", "human"]:
        env = peace_rl.env(3, render_mode=mode)
        env.reset(options={"position": LAST_BATTLE})
        assert (env.render() if mode == "ansi" else capsys.readouterr().out.rstrip()) == text


@pytest.mark.parametrize(("reward", "pay"), [("win", [1, 0, 0]), ("place", [1, 0.5, 0])])
def test_each_agent_is_paid_once_for_its_place(reward, pay):
    env = peace_rl.env(3, reward=reward)
    for seed in range(10):
        env.reset(seed=seed)
        steps = play_out(env)
        ends = {info["place"]: reward for _, _, reward, done, _, info in steps if done}
        assert [ends[place] for place in (1, 2, 3)] == pay
        assert sum(reward for _, _, reward, *_ in steps) == sum(pay)


def test_options_survive_a_seeded_reset():
    env = peace_rl.env(5, view="table", max_steps=7, **HOUSE_RULES)
    for seed in [1, None, 2]:
        env.reset(seed=seed)
        assert env.position()["rules"] == {"players": 5, **HOUSE_RULES}
        assert env.observe("player_0")["observation"].shape == (7 + 5 * 50,)
        assert [truncated for *_, truncated, _ in play_out(env)] == [False] * 7 + [True] * 5


def test_a_seed_fixes_the_games_that_follow():
    def games(seed):
        env = peace_rl.env()
        env.reset(seed=seed)
        first = play_out(env)
        env.reset()
        return first, play_out(env)

    assert games(3) == games(3)
    assert games(3)[0] not in (games(3)[1], games(4)[0])


def test_only_the_agent_to_move_has_legal_actions():
    env = peace_rl.env()
    env.reset(seed=0)
    assert [env.observe(agent)["action_mask"].any() for agent in env.agents] == [1, 0, 0, 0]
    assert np.array_equal(env.state(), env.observe("player_0")["observation"])


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (BLIND_ATTACK, peace_rl.IllegalActionError, r"action 4 \(cx1a\) is illegal"),
        (29, peace_rl.IllegalActionError, "29 is out of range"),
        (-1, peace_rl.IllegalActionError, "-1 is out of range"),
        (2**70, peace_rl.IllegalActionError, "out of range"),
        (1.5, TypeError, "whole number"),
        (None, TypeError, "whole number"),
    ],
)
def test_an_illegal_action_raises_and_changes_nothing(action, error, words):
    env, twin = peace_rl.env(), peace_rl.env()
    env.reset(seed=5)
    twin.reset(seed=5)
    with pytest.raises(error, match=words):
        env.step(action)
    assert play_out(env) == play_out(twin)


def test_an_illegal_action_can_lose_instead():
    env = peace_rl.env(3, illegal_action="lose")
    env.reset(seed=5)
    before = env.position()
    env.step(BLIND_ATTACK)
    assert env.position() == before
    assert [(agent, *rest) for agent, _, *rest in play_out(env)] == [
        ("player_0", 0, True, False, {"illegal_action": True}),
        ("player_1", 0, False, True, {}),
        ("player_2", 0, False, True, {}),
    ]


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_goes_on_alike_from_every_step(copier):
    env = peace_rl.env(3, reward="place")
    env.reset(seed=8)
    whole = play_out(copier(env))
    for done in range(len(whole)):
        assert play_out(copier(env)) == whole[done:]
        play_out(env, 1)


def test_a_game_can_start_from_a_position():
    env = peace_rl.env(3)
    env.reset(options={"position": LAST_BATTLE})
    assert env.agents == ["player_0", "player_1"]
    env.step(2)
    assert env.rewards == {"player_0": 1, "player_1": 0}
    with pytest.raises(ValueError, match="the position is for 3 players"):
        peace_rl.env(4).reset(options={"position": LAST_BATTLE})


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"players": 1}, ValueError, "players must be 2 to 100, not 1"),
        ({"players": "4"}, TypeError, "players must be a whole number"),
        ({"players": 40, "decks": 1}, ValueError, "need at least 3 decks"),
        ({"blind_attacks": "no"}, ValueError, "blind_attacks must be False or True"),
        ({"blind_attack": True}, TypeError, "no option 'blind_attack'"),
        ({"view": "all"}, ValueError, "view: .*`counted` or `table`"),
        ({"reward": "score"}, ValueError, "reward: .*`win` or `place`"),
        ({"max_steps": 0}, ValueError, "max_steps must be 1 to"),
        ({"illegal_action": "pass"}, ValueError, "'raise' or 'lose'"),
        ({"render_mode": "video"}, ValueError, "render_mode must be"),
    ],
)
def test_a_wrong_option_is_named(options, error, words):
    with pytest.raises(error, match=words):
        peace_rl.env(**options)


def test_a_step_needs_a_reset():
    with pytest.raises(RuntimeError, match="call reset"):
        peace_rl.env().step(0)
