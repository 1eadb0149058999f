from datetime import timedelta

import pytest

from accounts import limits
from accounts.queries import get_player
from dominoes_kit import engine
from games import actions
from games.actions import house
from games.actions.transaction import AUTOMATIC_RUN
from games.models import Game, Move
from games.queries import get_game
from games.thinking import Decision, decide_in_child
from tests.support.playing import run_house_bots

EXPERTS = ["house-expert"] * 2


def first_legal(bot, view):
    return Decision(str(view.legal_moves[0]), 0.1)


def test_a_house_bot_gets_its_own_seats_view_and_moves_once(ada):
    game = actions.create_game(ada.player, "block", ["house-greedy", "house-random"])
    views = []
    for _ in range(2):
        house.take_turn(game.public_id, 0, lambda bot, view: views.append(view) or first_legal(bot, view))
    assert views == [engine.view(game.state, game.to_move)]
    assert Move.objects.filter(by="player").count() == 1


def test_a_long_run_of_automatic_moves_goes_on_in_a_worker(ada):
    game = actions.create_game(ada.player, "blind-hughie", ["ada", "house-random"], {"target": 500})
    while not (game := get_game(game.public_id)).duty:
        (turn,) = ada.call("GET", "/turns")["turns"]
        ada.call("POST", f"/games/{game.public_id}/moves", {"move": turn["view"]["legal_moves"][0]})
        assert get_game(game.public_id).turn - game.turn <= 1 + AUTOMATIC_RUN
    run_house_bots()
    assert get_game(game.public_id).turn > game.turn


@pytest.mark.parametrize(("friendly_waited", "first"), [(3, "rated"), (60, "friendly")])
def test_friendly_games_queue_for_the_expert_behind_others_but_not_for_ever(ada, friendly_waited, first):
    games = {"friendly": actions.create_game(ada.player, "block", EXPERTS)}
    experts = list(map(get_player, EXPERTS))
    games["rated"] = actions.arrange_game(games["friendly"].rules, experts, organiser="ladder:block")
    asked_at = games["rated"].changed_at - timedelta(seconds=friendly_waited)
    Game.objects.filter(organiser="").update(changed_at=asked_at)
    house.search_next(first_legal)
    assert set(Move.objects.values_list("game", flat=True)) == {games[first].pk}


def test_an_account_far_past_its_thinking_time_waits_without_holding_up_others(ada, bob, limits_on):
    _, other = (actions.create_game(caller.player, "block", EXPERTS) for caller in (ada, bob))
    limits.THINKING.charge(ada.player.owner_id, 2 * limits.THINKING.amount)
    for _ in range(3):
        house.search_next(first_legal)
    assert set(Move.objects.values_list("game", flat=True)) == {other.pk}


def test_the_expert_can_think_in_another_process(duel):
    view = engine.view(duel.game.state, duel.game.to_move)
    assert decide_in_child("expert", view).move in map(str, view.legal_moves)
