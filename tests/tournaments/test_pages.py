"""What the public page tells its readers, and what its buttons do."""

import pytest

from tests.tournaments.events import lose
from tests.web.visiting import Visitor

CUP = "/tournaments/cup"
pytestmark = pytest.mark.any_database


@pytest.fixture
def proposal(new_event):
    """The event, ada who proposed, bob who was asked, and what bob's buttons send."""
    event, ada, bob = new_event(variant="partners"), Visitor.named("ada"), Visitor.named("bob")
    page = ada.post(f"{CUP}/enter", player="ada", partner="bob", name="Doubles")
    assert "is not entered unless bob accepts before the start" in page.text
    page = bob.get(CUP)
    assert "bob is asked to play in the pair Doubles" in page.text
    (value,) = {found["value"] for _, found in page.tags if found.get("name") == "proposal"}
    return event, ada, bob, {"proposal": value}


def test_the_partner_accepts_with_one_button_and_a_stale_decline_does_nothing(proposal):
    event, ada, bob, button = proposal
    assert "Only bob can answer" in ada.post(f"{CUP}/enter", **button).text
    assert "Doubles is entered" in bob.post(f"{CUP}/enter", **button).text
    assert "no longer open" in bob.post(f"{CUP}/withdraw", **button).text
    assert event.get()["entrant_count"] == 1


def test_the_proposer_reads_of_a_decline_and_a_stale_accept_does_nothing(proposal):
    event, ada, bob, button = proposal
    bob.post(f"{CUP}/withdraw", **button)
    assert "bob declined to play in the pair Doubles." in ada.get(CUP).text
    assert "no longer open" in bob.post(f"{CUP}/enter", **button).text
    assert event.get("entrants") == []


def test_the_start_page_and_the_log_name_a_proposal_that_lapses(proposal, director):
    event, ada, *_ = proposal
    event.post("import", csv="name,player,partner\nA,house-greedy,house-greedy\nB,house-greedy,house-random")
    desk = Visitor(director.player)
    (address,) = [
        href for href in desk.get("/admin/tournaments/tournament/").values("href") if "/desk/" in href
    ]
    assert "The pair Doubles will not play: bob has not accepted." in desk.get(f"{address}start/").text
    event.start()
    assert "The pair Doubles was not entered, because bob had not accepted." in ada.get(CUP).text


def test_a_refused_entry_keeps_its_values_and_names_no_raw_field(new_event):
    new_event(variant="partners")
    page = Visitor.named("ada").post(f"{CUP}/enter", player="ada", partner="zed", name="A & B")
    assert "No player is named 'zed'." in page.text
    assert "players:" not in page.text
    assert [page.element(name)["value"] for name in ("partner", "pair")] == ["zed", "A & B"]


def test_a_bracket_says_that_a_ruling_or_a_disqualification_overrides_the_games(new_event, bots):
    event = new_event(bots(2), format="single-elimination").start()
    event.play_to_the_end()
    event.post(f"matches/{event.match_of('ann')['id']}/correct", winner="bob", reason="Wrong.")
    text = Visitor().get(CUP).text
    assert "ann lost bob, the winner, won by ruling" in text
    assert "The games stood 1 – 0." in text
    event.post("entrants/bob/disqualify", reason="Collusion.")
    assert (
        "Won by ann Disqualified, and so ranked last whatever the matches below say: bob."
        in Visitor().get(CUP).text
    )


def test_a_table_names_opponents_and_says_that_a_cancelled_match_was_not_finished(new_event, bots):
    event = new_event(bots(4), format="swiss", clock={"turn": 5}).start()
    lose(event.game_of("ann"), "cat")
    event.post("cancel")
    page = Visitor().get(CUP)
    assert {"Round 1, against cat: won", "Round 1, against dan: not finished"} <= set(page.values("title"))
    assert "being played" not in page.source
    assert "With a person5 s a move, 5 min bank" in page.text


def test_the_whole_log_can_be_read(new_event, bots):
    event = new_event(bots(2)).start()
    for _ in range(10):
        event.post("pause")
        event.post("resume")
    first = Visitor().get(CUP)
    assert "?log=2#log" in first.values("href")
    assert ["was created" in page.text for page in (first, Visitor().get(f"{CUP}?log=2"))] == [False, True]
