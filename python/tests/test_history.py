import gzip
import json
import pickle

import numpy as np
import pytest
from support import COPIERS, LAST_BATTLE, POSITION, last_legal, random_legal

import peace_rl
from peace_rl import records


@pytest.fixture
def games(tmp_path):
    path = tmp_path / "games.jsonl"
    peace_rl.evaluate("heuristic", "random", games=8, seed=1, record=path)
    return path


def test_an_environment_tells_its_events_and_its_record_replays_to_its_position():
    env = peace_rl.env(3)
    env.reset(options={"position": POSITION})
    assert env.events() == []
    env.step(peace_rl.move_to_action("ax0b", POSITION))
    [turn] = env.events()
    assert (turn["seat"], turn["move"]) == (1, "ax0b")
    assert [event["type"] for event in turn["events"]] == ["attacked", "battle_won", "replaced"]
    assert peace_rl.History(env.history().record()).position() == env.position()

    single = peace_rl.GymEnv(4, seat=1)
    single.reset(seed=1)
    single.step(1)
    assert [turn["seat"] for turn in single.events()] == [1, 2, 3, 0]
    assert single.history().record()["players"] == ["greedy", "learner", "greedy", "greedy"]


def test_a_vector_environment_keeps_finished_games_only_if_asked():
    envs, rng = peace_rl.VectorEnv(4, 3, history=True), np.random.default_rng(1)
    _, mask, _ = envs.reset(1)
    ended = np.zeros(4, bool)
    while not ended.any():
        assert envs.final_history(0) is None
        _, mask, _, rewards, ended, _ = envs.step(random_legal(mask, rng))
    row = ended.argmax()
    assert envs.final_history(row).record()["places"].index(1) == rewards[row].argmax()
    assert len(envs.history(row)) == 0
    with pytest.raises(RuntimeError, match="history=True"):
        peace_rl.VectorEnv(1).history(0)


def test_arrays_hold_what_an_environment_shows_at_each_move(games):
    found, written = records.arrays(games), list(records.read(games))
    assert len(found["obs"]) == sum(len(game["turns"]) for game in written) > 500
    env = peace_rl.env(4)
    for row in range(0, len(found["obs"]), 7):
        game, turn, seat = written[found["game"][row]], found["turn"][row], found["seat"][row]
        env.reset(options={"record": game, "turn": turn})
        seen = env.observe(env.agent_selection)
        assert env.agent_selection == f"player_{seat}"
        assert np.array_equal(found["obs"][row], seen["observation"])
        assert np.array_equal(found["mask"][row], seen["action_mask"])
        move = peace_rl.action_to_move(found["action"][row], env.position())
        assert (move, found["place"][row]) == (game["turns"][turn]["move"], game["places"][seat])
    assert not records.arrays([peace_rl.History(written[0]).until(5)])["place"].any()
    assert records.arrays(games, "table")["obs"].shape[1] < found["obs"].shape[1]


def test_records_are_written_and_read_as_people_save_them(games, tmp_path):
    written, packed = list(records.read(games)), tmp_path / "copy.jsonl.gz"
    records.write(packed, written)
    assert gzip.decompress(packed.read_bytes()) == games.read_bytes()
    (tmp_path / "wide").write_text(json.dumps(written[0], indent=2), encoding="utf-16")
    assert list(records.read(packed)) == written
    assert list(records.read(tmp_path / "wide")) == written[:1]
    (tmp_path / "cut").write_bytes(games.read_bytes()[:-40])
    with pytest.warns(UserWarning, match="line 8, the last, is cut off"):
        assert records.arrays(tmp_path / "cut")["game"].max() == 6


def test_bad_records_are_refused_by_name_and_nothing_is_lost(games, tmp_path):
    before, (first, *_) = games.read_bytes(), records.read(games)
    wrong = first | {"turns": [{"move": "cx1a"}]}
    with pytest.raises(FileExistsError):
        records.write(games, [first])
    with pytest.raises(FileExistsError):
        peace_rl.evaluate("random", games=4, record=games)
    with pytest.raises(ValueError, match=r"game 1: .*turn 1: cx1a is illegal"):
        records.write(games, [first, wrong], force=True)
    assert games.read_bytes() == before
    with pytest.raises(FileNotFoundError, match="nowhere"):
        records.arrays(tmp_path / "nowhere")
    peace_rl.evaluate("random", games=3, players=3, record=tmp_path / "three")
    games.write_bytes(before + (tmp_path / "three").read_bytes())
    with pytest.raises(ValueError, match="game 8 has 3 players"):
        records.arrays(games)
    assert records.arrays(games, players=3)["game"].max() == 2


def test_every_environment_starts_from_records_and_positions(games):
    written = list(records.read(games))[:2]
    starts = [peace_rl.History(game).until(20) for game in written]
    positions = [start.position() for start in starts]
    for envs in [peace_rl.VectorEnv(2, history=True), peace_rl.GymVectorEnv(2)]:
        for options, turns in [
            ({"records": written, "turn": 20}, 20),
            ({"positions": positions}, 0),
        ]:
            envs.reset(seed=1, options=options)
            assert [envs.position(row) for row in range(2)] == positions
            assert len(envs.history(1)) == turns
        envs.reset(options={"record": starts[1]})
        assert envs.position(0) == positions[1]
        with pytest.raises(ValueError, match="3 starts are given for 2"):
            envs.reset(options={"positions": [positions[0]] * 3})


@pytest.mark.parametrize(
    "make", [peace_rl.env, peace_rl.GymEnv, peace_rl.GymVectorEnv, lambda: peace_rl.VectorEnv(1)]
)
def test_reset_refuses_what_it_does_not_know(make, games):
    game = next(records.read(games))
    for options, reason in [
        ({"recrod": game}, "no option 'recrod'"),
        ({"record": game}, "game is over"),
        ({"record": game, "turn": 9999}, "turn must be"),
        ({"record": game, "position": LAST_BATTLE}, "not both"),
        ({"turn": 3}, "needs a record"),
        ({"position": POSITION}, "3 players"),
    ]:
        with pytest.raises(ValueError, match=reason):
            make().reset(options=options)


def test_a_function_gets_the_history_in_the_arena_and_in_environments():
    lengths = []

    def checker(obs, mask, histories):
        for seen, history in zip(obs, histories, strict=True):
            assert np.array_equal(peace_rl.observe(history.position())[0], seen)
            assert history.record()["players"] == []
            lengths.append(len(history))
        return last_legal(obs, mask)

    agent = peace_rl.Agent(checker, history=True)
    peace_rl.evaluate(agent, games=4, seed=1)
    assert max(lengths) > 20
    lengths.clear()
    envs = peace_rl.VectorEnv(2, opponents=agent, seat=0)
    envs.reset(1)
    envs.step([1, 1])
    agent.move(POSITION)
    assert lengths == [1, 1, 2, 2, 3, 3, 0]


def pick(mask, numbers):
    return [np.flatnonzero(row)[int(it) % row.sum()] for row, it in zip(mask, numbers, strict=True)]


def counting(obs, mask, states):
    """Its move depends on all that it has seen in this game."""
    states = (3 * states + np.count_nonzero(obs, axis=1)[:, None]) % 1009
    return pick(mask, states[:, 0]), states


def counting_from_history(obs, mask, histories):
    numbers = []
    for seen, history in zip(obs, histories, strict=True):
        past, number = history.arrays(), 0
        for row in [*past["obs"][past["seat"] == history.position()["turn"]], seen]:
            number = (3 * number + np.count_nonzero(row)) % 1009
        numbers.append(number)
    return pick(mask, numbers)


def test_a_recurrent_state_follows_each_seat_of_each_game():
    recurrent = peace_rl.Agent(counting, initial_state=[0], name="it")
    plain = peace_rl.Agent(counting_from_history, history=True, name="it")
    results = [peace_rl.evaluate(it, [it, "random"], games=24, seed=1) for it in (recurrent, plain)]
    assert results[0] == results[1]


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_works_out_the_recurrent_state_again(copier):
    envs = peace_rl.VectorEnv(3, opponents=peace_rl.Agent(counting, initial_state=[0]))
    obs, mask, _ = envs.reset(1)
    for _ in range(30):
        twin, actions = copier(envs), last_legal(obs, mask)
        obs, mask, *_ = envs.step(actions)
        assert np.array_equal(twin.step(actions)[0], obs)
    history = peace_rl.GymEnv(seat=3)
    history.reset(seed=1)
    assert list(pickle.loads(pickle.dumps(history.history()))) == list(history.history())


def test_a_recurrent_function_with_a_wrong_answer_is_told_so():
    with pytest.raises(TypeError, match="must return"):
        peace_rl.Agent(lambda obs, mask, state: [0], initial_state=[0]).move(POSITION)
    with pytest.raises(ValueError, match="shape"):
        peace_rl.Agent(lambda obs, mask, state: ([0], [1, 2]), initial_state=[0]).move(POSITION)
    with pytest.raises(ValueError, match="only a function"):
        peace_rl.Agent("greedy", history=True)


def test_a_state_keeps_the_type_that_the_function_returns():
    seen = []

    def halves(obs, mask, states):
        seen.append(states[0])
        return mask.argmax(1), states + 0.5

    env = peace_rl.GymEnv(2, peace_rl.Agent(halves, initial_state=0), seat=1)
    env.reset(seed=1)
    env.step(1)
    assert seen == [0, 0.5]


def test_keys_of_ones_own_are_written_and_a_history_stands_for_its_position(games, tmp_path):
    game = next(records.read(games))
    records.write(tmp_path / "noted", [game | {"note": "é"}])
    assert json.loads((tmp_path / "noted").read_text())["note"] == "é"
    history = peace_rl.History(game).until(9)
    for where in [history, peace_rl.State(history)]:
        assert peace_rl.legal_moves(where) == peace_rl.legal_moves(history.position())
        assert peace_rl.analyze(where, sims=8) == peace_rl.analyze(history.position(), sims=8)
    with pytest.raises(ValueError, match=r"records\.read"):
        peace_rl.review(str(games))
