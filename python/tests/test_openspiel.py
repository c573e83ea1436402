import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import evaluate_bots, mcts
from support import COPIERS, HOUSE_RULES, TABLE_SIZES

import peace_rl
import peace_rl.openspiel

RANKS = "23456789TJQKA"


def random_states(game, rng):
    """One state object, after each action of a random game."""
    state = game.new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        else:
            state.apply_action(rng.choice(state.legal_actions()))
        yield state


def dealt(cards):
    state = pyspiel.load_game("peace", {"players": len(cards) // 2}).new_initial_state()
    for card in cards:
        state.apply_action(RANKS.index(card))
    return state


@pytest.mark.parametrize("options", [{}, {"view": "table", **HOUSE_RULES}])
@pytest.mark.parametrize("players", TABLE_SIZES)
def test_openspiels_own_check_passes(players, options):
    game = pyspiel.load_game("peace", {"players": players, **options})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_chance_nodes_have_the_exact_odds():
    state = dealt("7777")
    assert state.position()["seats"] == [{"zone": "77?", "deck": ""}] * 2
    state.apply_action(state.string_to_action("ax1b"))
    assert state.chance_outcomes() == [(rank, 4 / 48) for rank in range(13) if RANKS[rank] != "7"]
    assert str(state).endswith("in the tie of 0a with 7 against 1b with 7; drawn so far: none")
    with pytest.raises(peace_rl.IllegalActionError, match="no 7 is left"):
        state.apply_action(RANKS.index("7"))
    with pytest.raises(peace_rl.IllegalActionError, match="no 7 is left to deal"):
        dealt("77777K")


def test_random_play_meets_the_reference_figure():
    """A game takes 89.0 turns."""
    game, rng, turns = pyspiel.load_game("peace"), random.Random(0), 0
    for _ in range(300):
        *_, end = random_states(game, rng)
        turns += sum(step.player >= 0 for step in end.full_history())
        assert sorted(end.returns()) == [-1 / 3] * 3 + [1]
    assert turns / 300 == pytest.approx(89.0, abs=2)


def test_a_player_sees_what_the_environments_show():
    for state in random_states(pyspiel.load_game("peace(players=3)"), random.Random(1)):
        if state.is_player_node():
            observation, mask = peace_rl.observe(state.position())
            assert np.array_equal(state.observation_tensor(), observation)
            assert np.array_equal(state.legal_actions_mask(), mask)


@pytest.mark.parametrize("copier", COPIERS)
def test_games_and_states_can_be_copied(copier):
    game = copier(pyspiel.load_game("peace", {"players": 3, **HOUSE_RULES}))
    assert game.get_parameters().items() >= HOUSE_RULES.items()
    for state in random_states(game, random.Random(2)):
        if len(state.history()) % 20 == 3:
            twin = copier(state)
            assert (str(twin), twin.history()) == (str(state), state.history())
            twin.apply_action(twin.legal_actions()[0])
            assert str(twin) != str(state)


def test_openspiels_algorithms_run_on_it():
    game, rng = pyspiel.load_game("peace", {"players": 3}), np.random.RandomState(0)
    bots = [
        mcts.MCTSBot(game, 2, 3, mcts.RandomRolloutEvaluator(1, rng), random_state=rng),
        pyspiel.make_uniform_random_bot(1, 0),
        peace_rl.openspiel.Bot("greedy", seed=0),
    ]
    returns = evaluate_bots.evaluate_bots(game.new_initial_state(), bots, rng)
    assert sorted(returns) == [-0.5, -0.5, 1]

    search = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2, 30, 100, True, 0, False)
    assert search.mcts_search(dealt("K47AQ2")).explore_count == 30

    environment = rl_environment.Environment(game)
    step = environment.reset()
    while not step.last():
        step = environment.step([step.observations["legal_actions"][step.current_player()][-1]])
    assert max(step.rewards) == 1


def test_wrong_parameters_are_refused():
    with pytest.raises(ValueError, match="players must be 2 to 100"):
        pyspiel.load_game("peace", {"players": 1})


def test_the_information_state_counts_the_cards_and_the_table_view_shows_no_pile():
    state = pyspiel.load_game("peace", {"players": 2, "view": "table"}).new_initial_state()
    # Seat 0 beats a four with a king, and a nine replaces the four.
    for action in [11, 0, 2, 5, 2, 7]:
        state.apply_action(action)
    assert state.position()["seats"][0]["deck"] == "4"
    counted = peace_rl.observe(state.position(), seat=0)[0]
    assert np.array_equal(state.information_state_tensor(0), counted)
    assert len(state.observation_tensor(0)) < len(counted)
    assert state.information_state_string(0) == state.history_str()
    assert "K 2 ?  4" in str(state) and "K 2 ?  ?" in state.observation_string(0)
