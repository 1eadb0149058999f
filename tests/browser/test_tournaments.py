"""The desk and the public page, on PostgreSQL and Redis."""

import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.driving import PHONE, click, give_name, sign_in
from tests.kit.authors import Desk

pytestmark = pytest.mark.drill

LONG_NAME = "W" * 50 + "\U0001f469\u200d\U0001f4bb"


@pytest.fixture
def service(pg_service):
    return pg_service


def new_event(service, **settings):
    slug = f"cup-{secrets.token_hex(4)}"
    body = {"slug": slug, "games_per_match": 1, "options": {"max_hands": 1}, "clock": {"turn": 600}}
    service.admin().call("POST", "/tournaments", body | settings)
    return slug


def open_desk(page, slug):
    page.goto(f"/admin/tournaments/tournament/?q={slug}")
    give_name(page, "admin")
    click(page, slug, "link")


def act(desk, row, name, reason):
    desk.locator("#entrants tr", has_text=row).get_by_role("link", name=name).click()
    desk.get_by_label("Reason").fill(reason)
    click(desk, name)


def overflows(page):
    """Whether the page, or a link or a button outside a scrolling table, is wider than the screen."""
    return page.evaluate(
        """() => document.documentElement.scrollWidth > innerWidth ||
        [...document.querySelectorAll("#desk a, main button")]
            .some((each) => each.getBoundingClientRect().right > innerWidth)"""
    )


def test_a_pair_agrees_and_follows_a_disqualification_and_its_undoing_on_phones(new_page, service):
    slug = new_event(service, format="round-robin", variant="partner-block")
    ada, bob = service.account(), service.account()
    proposer, partner, desk = new_page(PHONE), new_page(PHONE), new_page(PHONE)
    sign_in(proposer, ada, f"/tournaments/{slug}")
    sign_in(partner, bob, f"/tournaments/{slug}")
    open_desk(desk, slug)

    proposer.get_by_label("Partner").fill("nobody-at-all")
    proposer.get_by_label("Name of the pair").fill(LONG_NAME)
    click(proposer, "Enter")
    expect(proposer.locator(".notice.error:visible")).to_have_text("No player is named 'nobody-at-all'.")
    proposer.get_by_label("Partner").fill(bob.name)
    click(proposer, "Enter")
    click(partner, "Accept")
    expect(proposer.locator("#own-entries")).to_contain_text(f"{LONG_NAME} is entered.")
    expect(desk.locator("#entrants")).to_contain_text(LONG_NAME)

    click(desk, "Import entrants", "link")
    sheet = b"Name,Team,Bot,Partner\r\nThe house,Reds,house-greedy,house-random\r\n"
    desk.get_by_label("CSV file").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": sheet})
    click(desk, "Import entrants")
    click(desk, "Start", "link")
    click(desk, "Start")
    expect(desk.locator("#matches")).to_contain_text("Game 1 is being played.")
    expect(partner.locator("#entering")).to_be_hidden()
    expect(desk.locator("#stale")).to_be_hidden()
    assert not any(map(overflows, (desk, partner)))

    act(desk, LONG_NAME, "Disqualify", "The wrong row.")
    expect(desk.locator("#status")).to_contain_text("Won by Reds.")
    act(desk, LONG_NAME, "Reinstate", "Sorry.")
    expect(desk.locator("#matches")).to_contain_text("Game 1 is being played.")
    click(desk, "Correct", "link")
    desk.get_by_label(f"{LONG_NAME} wins").check()
    desk.get_by_label("Reason").fill("Agreed.")
    assert not overflows(desk)
    click(desk, "Correct the result")
    partner.reload()
    expect(partner.locator(".champion")).to_contain_text(LONG_NAME)
    expect(partner.locator("#matches")).to_contain_text("won by ruling")


def test_a_bot_that_was_entered_on_the_site_plays_with_the_command_that_it_shows(page, service, tmp_path):
    slug, owner = new_event(service, format="swiss", variant="draw"), service.account()
    bot, admin = service.bot(owner=owner), service.admin()
    sign_in(page, owner, f"/tournaments/{slug}")
    page.get_by_label("Player", exact=True).select_option(bot.name)
    click(page, "Enter")
    command = page.locator("#own-entries code").inner_text()
    admin.call("POST", f"/tournaments/{slug}/entrants", {"player": "house-random"})
    admin.call("POST", f"/tournaments/{slug}/start")
    with Desk(tmp_path, service.url) as terminal:
        run = terminal.run(bot, command.replace("dominoes run mybot.py", "greedy")).finish()
    assert (len(run.games), "Final standings" in run.output) == (1, True)
    expect(page.locator("#outline")).to_contain_text("finished")
