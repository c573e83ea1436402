import hashlib
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from support import COPIERS, LAST_BATTLE, POSITION, UNIX_ONLY, last_legal

import peace_rl

SPECS = ["random", "greedy", "heuristic", "mcts:sims=20", "policy", "search:sims=8", "beginner"]


def test_moves_and_action_numbers_convert_both_ways():
    # Seat 0 sits two seats after seat 1, which is to move.
    assert peace_rl.move_to_action("bx0c", POSITION) == 2 + 9 * 1 + 3 * 2 + 1
    moves = [peace_rl.action_to_move(action, POSITION) for action in range(20)]
    assert [peace_rl.move_to_action(move.upper(), POSITION) for move in moves] == list(range(20))
    _, mask = peace_rl.observe(POSITION)
    assert set(np.array(moves)[mask]) == set(peace_rl.legal_moves(POSITION))
    with pytest.raises(peace_rl.IllegalActionError, match="20 is out of range"):
        peace_rl.action_to_move(20, POSITION)
    with pytest.raises(peace_rl.IllegalActionError, match="no opponent of seat 1"):
        peace_rl.move_to_action("ax1a", POSITION)


@pytest.mark.parametrize("view", ["counted", "table"])
def test_observe_shows_what_an_environment_shows(view):
    env = peace_rl.env(3, view=view)
    env.reset(options={"position": POSITION})
    for seat, agent in [(None, "player_1"), (2, "player_2")]:
        observation, mask = peace_rl.observe(POSITION, view, seat=seat)
        assert np.array_equal(observation, env.observe(agent)["observation"])
        assert np.array_equal(mask, env.observe(agent)["action_mask"])
    fields = peace_rl.observation_fields(3, view)
    assert observation[fields["player_1.slot_a"]].argmax() == "23456789TJQKA".index("K")
    assert max(field.stop for field in fields.values()) == len(observation)


def test_a_position_may_be_text_as_people_save_it():
    text = json.dumps(POSITION, indent=1).lower().replace("\n", "\r\n")
    forms = [text, "\ufeff" + text, text.encode("utf-8-sig"), text.encode("utf-16")]
    forms.append(text.replace("k4", "K♠4♥").encode("utf-16"))
    for form in [*forms, POSITION | {"turn": np.int64(1)}]:
        assert np.array_equal(peace_rl.observe(form)[0], peace_rl.observe(POSITION)[0])


@pytest.mark.parametrize(
    ("position", "error", "words"),
    [
        (POSITION | {"main": 40}, ValueError, "40 in the main pile"),
        (POSITION | {"rules": {"player": 3}}, ValueError, "unknown field `player`"),
        ("{", ValueError, "the position is refused"),
        ("{“turn”: 0}", ValueError, "the character '“'"),
        ("K4? 3, 7A? 1", ValueError, "some of its cards are not known"),
        (" " * 2**21, ValueError, "at most 1 MiB"),
        (None, TypeError, "a dictionary or JSON text"),
    ],
    ids=range(7),
)
def test_a_wrong_position_is_refused_with_the_reason(position, error, words):
    with pytest.raises(error, match=words):
        peace_rl.observe(position)


@pytest.mark.parametrize("spec", [*SPECS, last_legal])
def test_an_agent_moves_legally_and_by_its_seed(spec):
    agent = peace_rl.Agent(spec)
    moves = [agent.move(POSITION, seed=seed) for seed in range(5)]
    assert set(moves) <= set(peace_rl.legal_moves(POSITION))
    for twin in [copier(agent) for copier in COPIERS]:
        actions = [twin.action(POSITION, seed=seed) for seed in range(5)]
        assert [peace_rl.action_to_move(action, POSITION) for action in actions] == moves
        assert twin.name == agent.name


def test_a_model_file_gives_moves_and_chances(model_file):
    digest = hashlib.sha256(model_file.read_bytes()).hexdigest()
    champion = peace_rl.Agent("champion")
    for source in [model_file, str(model_file), f"policy:model={model_file}"]:
        agent = peace_rl.Agent(source)
        assert (agent.name, agent.model_hash) == (f"policy:model={model_file}", digest)
        assert agent.win_chances(POSITION) == champion.win_chances(POSITION)
        assert agent.move(POSITION) == peace_rl.Agent("policy").move(POSITION)
    assert sum(champion.win_chances(POSITION)) == pytest.approx(1)


def test_styles_are_read_from_a_history_and_never_from_a_bare_position():
    reader, plain = peace_rl.Agent("policy"), peace_rl.Agent("policy:adapt=false")
    envs, differences = peace_rl.VectorEnv(64, history=True), 0
    _, mask, _ = envs.reset(seed=1)
    for _ in range(40):
        _, mask, *_ = envs.step(last_legal(None, mask))
    for row in range(64):
        move = plain.move(envs.position(row))
        assert reader.move(envs.position(row)) == move
        differences += reader.move(envs.history(row)) != move
    assert differences > 0


def test_analysis_values_every_legal_move():
    champion = peace_rl.Agent("champion")
    analysis = champion.analyze(POSITION, sims=50, seed=1)
    assert {value["move"] for value in analysis["moves"]} == set(peace_rl.legal_moves(POSITION))
    solved = champion.analyze(LAST_BATTLE)
    assert (solved["exact"], solved["win_chances"]) == (True, [1, 0, 0])


def test_analysis_infers_what_follows_and_says_what_it_averaged_over():
    champion, position = peace_rl.Agent("champion"), "2QA [3QT6], 598 [8A7K], main 0"
    inferred = champion.analyze(position, sims=100_000)
    assert inferred["exact"] and inferred["win_chances"][0] == pytest.approx(0.514, abs=5e-4)
    assert {value["move"] for value in inferred["moves"]} == set(peace_rl.legal_moves(position))
    averaged = champion.analyze("?-- 0, J-- 0", sims=1)
    assert averaged["win_chances"][0] == pytest.approx(15 / 51)
    assert not averaged["exact"] and "averaged over all 13 ways" in averaged["basis"]


@pytest.mark.parametrize(
    ("source", "error", "words"),
    [
        ("gredy", ValueError, "did you mean greedy"),
        ("missing.safetensors", ValueError, "missing.safetensors"),
        (f"policy:model={__file__}", ValueError, "test_agents.py"),
        ("exec:./no-such-bot", ValueError, "cannot start"),
        (7, TypeError, "a spec, a model file or a function"),
    ],
)
def test_a_wrong_agent_is_refused_with_the_reason(source, error, words):
    with pytest.raises(error, match=words):
        peace_rl.Agent(source)


def test_an_agent_without_a_network_has_no_chances():
    with pytest.raises(ValueError, match="greedy has no network"):
        peace_rl.Agent("greedy").win_chances(POSITION)


BOT = """
import os, peace_rl
print("loading")

def last_legal(observations, masks):
    print("thinking")
    os.write(1, b"native noise")
    return [mask.nonzero()[0][-1] for mask in masks]

peace_rl.serve(peace_rl.Agent(last_legal, name="Zoë"))
"""


def test_a_function_is_served_over_the_bot_protocol():
    requests = [{"type": "hello", "protocol": 1}, {"type": "move", "position": POSITION}]
    text = "\ufeff" + "".join(f"{json.dumps(request)}\r\n\r\n" for request in requests)
    bot = subprocess.run(
        [sys.executable, "-c", BOT],
        input=text.encode(),
        capture_output=True,
        check=True,
        env=os.environ | {"PYTHONUNBUFFERED": ""},
    )
    assert list(map(json.loads, bot.stdout.splitlines())) == [{"name": "Zoë"}, {"move": "bx0b"}]
    assert b"thinking" in bot.stderr


def test_a_served_function_plays_the_games_that_it_plays_directly(tmp_path):
    script = tmp_path / "bot.py"
    script.write_text(BOT.replace('print("loading")', ""), encoding="utf-8")
    spec = f"exec:'{sys.executable}' '{script}'"
    served = peace_rl.evaluate(spec, games=20, seed=1, threads=1)
    direct = peace_rl.evaluate(last_legal, games=20, seed=1)
    assert served | {"agents": None} == direct | {"agents": None}


def test_a_model_whose_path_has_a_comma_is_named_by_a_spec_that_works(model_file):
    path = model_file.rename(model_file.with_name("a,b.safetensors"))
    agent = peace_rl.Agent(path)
    assert agent.name == f'policy:model="{path}"'
    assert peace_rl.Agent(agent.name).model_hash == agent.model_hash


def test_an_error_shows_control_characters_as_escapes():
    with pytest.raises(ValueError, match=r"\\u\{1b\}\[31mx") as refusal:
        peace_rl.observe({**POSITION, "rules": {"\x1b[31mx": 1}})
    assert "\x1b" not in str(refusal.value)


SLOW_STEPS = {
    "Env": "peace_rl.GymEnv(opponents='mcts:ms=3600000', seat=1).reset()",
    "threads": "peace_rl.VectorEnv(64, opponents='search:ms=3600000', threads=2).reset()",
    "a program": "peace_rl.Agent('exec:sleep 3600')",
    "analysis": "peace_rl.Agent('policy').analyze(position, sims=10**8)",
}


@UNIX_ONLY
@pytest.mark.parametrize("call", SLOW_STEPS.values(), ids=SLOW_STEPS)
def test_ctrl_c_does_not_wait_for_the_move_under_way(call):
    program = f"""
import os, signal, threading, peace_rl
position = {POSITION}
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print("interrupted")
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=120) == b"interrupted\n"
