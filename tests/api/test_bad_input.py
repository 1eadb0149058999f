import pytest

from games.models import Game

GAME = {"variant": "draw", "players": ["ada", "house-greedy"]}


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"variant": None}, "variant"),
        ({"variant": "chess"}, "variant"),
        ({"players": "ada"}, "players"),
        ({"players": []}, "players"),
        ({"players": ["ada", "nobody"]}, "players"),
        ({"players": ["ada", {"name": "bob"}]}, "players.1"),
        ({"players": ["ada", "a\0b"]}, "players.1"),
        ({"options": []}, "options"),
        ({"options": {"target": -1}}, "options.target"),
        ({"clock": {"turn": 0.4}}, "clock.turn"),
        ({"clock": {"turn": "NaN"}}, "clock.turn"),
        ({"clock": {"turn": True}}, "clock.turn"),
        ({"clock": {"bank": 1e300}}, "clock.bank"),
        ({"clock": {"strikes": 11}}, "clock.strikes"),
        ({"clock": {"trun": 5}}, "clock.trun"),
        ({"clock": 5}, "clock"),
        ({"auto": "perhaps"}, "auto"),
        ({"optoins": {}}, "optoins"),
    ],
)
def test_a_bad_field_is_named_and_makes_no_game(ada, change, field):
    problem = ada.refused("POST", "/games", GAME | change)
    assert (problem["status"], problem["code"], list(problem["errors"])) == (400, "invalid", [field])
    assert not Game.objects.exists()


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"7", b"null", b"\xff\xfe", b'{"variant": "\\ud800"}', b"[" * 20_000, b'{"a": NaN}']
)
@pytest.mark.parametrize("path", ["/games", "/turns", "/accounts"])
@pytest.mark.any_database
def test_a_body_that_is_no_json_object_is_invalid(ada, path, body):
    response = ada.client.post(f"/api/v1{path}", body, content_type="application/json")
    assert (response.status_code, response.json()["code"]) == (400, "invalid")


@pytest.mark.parametrize("depth", [200, 1000])
@pytest.mark.any_database
def test_a_deeply_nested_value_is_invalid(duel, depth):
    nested = "[" * depth + "]" * depth
    bodies = {
        duel.moves: f'{{"move": "pass", "turn": {nested}}}',
        "/turns": f'{{"skip": {nested}}}',
        "/games": f'{{"variant": "draw", "players": ["ada", null], "options": {{"target": {nested}}}}}',
    }
    for path, body in bodies.items():
        response = duel.mover.client.post(f"/api/v1{path}", body, content_type="application/json")
        assert (response.status_code, response.json()["code"]) == (400, "invalid")


@pytest.mark.any_database
def test_a_byte_order_mark_and_a_charset_are_harmless(ada):
    body = b'\xef\xbb\xbf{"variant": "draw", "players": ["ada", null]}'
    response = ada.client.post("/api/v1/games", body, content_type="application/json; charset=UTF-8")
    assert response.status_code == 201


@pytest.mark.any_database
def test_a_form_is_told_to_send_json(ada):
    response = ada.client.post("/api/v1/games", "a=b", content_type="application/x-www-form-urlencoded")
    assert (response.status_code, response.json()["code"]) == (415, "unsupported_media_type")


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("/turns", {"wait": 61}),
        ("/turns", {"wait": "soon"}),
        ("/turns", {"skip": "abc"}),
        ("/turns", {"seeking": "maybe"}),
        ("/games", {"status": "lost"}),
        ("/games", {"since": "yesterday"}),
        ("/games", {"since": "0001-01-01T00:00+14:00"}),
        ("/games", {"cursor": "cD14"}),
        ("/games", {"cursor": "cD05OTk5OTk5OTk5OTk5OTk5OTk5OTk5OTk5OTk5x"}),
        ("/games/export", {"variant": "chess"}),
    ],
)
def test_a_bad_parameter_is_named(ada, path, query):
    assert list(ada.refused("GET", path, **query)["errors"]) == list(query)


@pytest.mark.parametrize("path", ["/nothing", "/games/missing", "/games/%00", "/players/%F0%9F%81%A3", "/"])
def test_what_is_not_there_is_a_problem_and_never_a_page(anyone, path):
    assert anyone.refused("GET", path)["code"] == "not_found"


@pytest.mark.any_database
def test_a_wrong_method_lists_the_right_ones(ada):
    response = ada.request("PUT", "/turns")
    assert response.json()["code"] == "method_not_allowed"
    assert "POST" in response["Allow"]


@pytest.mark.any_database
def test_a_trailing_slash_and_an_accept_header_change_nothing(anyone):
    response = anyone.client.get("/api/v1/variants/", headers={"Accept": "text/html"})
    assert response.json() == anyone.call("GET", "/variants")


@pytest.mark.parametrize("header", ["", "Basic YTpi", "Bearer", "dom_key", "Bearer \xe9"])
@pytest.mark.any_database
def test_a_malformed_authorization_header_is_unauthenticated(anyone, header):
    response = anyone.client.get("/api/v1/turns", headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
