"""Writing a bot in the browser."""

import re
import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.driving import PHONE, click, give_name, sign_in
from tests.support.hosting import SIMPLE, new_ladder

pytestmark = [pytest.mark.drill, pytest.mark.usefixtures("sandbox_runtime")]

TALKS = 'def choose(view):\n    print("<b>holding</b>", len(view.hand))\n    return view.legal_moves[0]\n'
RAISES = "def choose(view):\n    print('about to divide')\n    return 1 / 0\n"


def text_of(page):
    return page.evaluate("ace.edit('code').getValue()")


def write(page, text):
    page.locator("#code").click()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(text)


def test_a_visitor_signs_up_and_has_a_rated_bot_with_nothing_installed(page, service):
    name, ladder = f"p-{secrets.token_hex(4)}", new_ladder(service.admin())
    page.goto("/")
    click(page, "Write a bot", "link")
    give_name(page, name)
    assert text_of(page) == SIMPLE
    page.get_by_label("Ladder").select_option(ladder)
    click(page, "Upload and play")

    expect(page.locator("#check")).to_contain_text("Version 1 is hosted")
    expect(page.locator("#entries")).to_contain_text(re.compile(r"\d{3,4}\??\s+after \d+ game"))
    expect(page.locator("#versions")).to_contain_text(re.compile(r"\d+–\d+, \d+ game"))
    click(page, f"Leave {ladder}")  # The service is shared, and would play on.
    expect(page.locator("#entries")).to_contain_text("On no ladder")
    click(page, "Ratings and games", "link")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{name}-bot hosted")


def test_an_author_finds_a_mistake_by_its_line_and_never_loses_the_text(new_page, service, tmp_path):
    page, owner = new_page(PHONE), service.account()
    bot = service.bot(owner=owner)
    page.context.on("dialog", lambda dialog: dialog.accept())
    sign_in(page, owner, f"/account/players/{bot.name}/program")
    write(page, RAISES)
    page.reload()
    assert text_of(page) == RAISES

    click(page, "Try it")
    expect(page.locator("#trial")).to_contain_text("ZeroDivisionError")
    expect(page.locator("#trial")).to_contain_text("What it printed[Game 1] about to divide")
    click(page, "Go to line 3")
    assert page.evaluate("ace.edit('code').getCursorPosition().row") == 2
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    (file := tmp_path / "Talks.PY").write_bytes(TALKS.replace("\n", "\r\n").encode("utf-8-sig"))
    with page.expect_navigation():
        page.locator("#file").set_input_files(file)
    expect(page.locator("#check")).to_contain_text("Version 1 is hosted")
    assert text_of(page) == RAISES

    click(page, "Upload")
    expect(page.locator("#check")).to_contain_text("Version 2 failed its check. Version 1 plays on.")
    expect(page.locator("#code .ace_error")).to_have_text(re.compile("^3"))
    expect(page.locator("#draft")).to_be_hidden()

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    assert text_of(other_tab) == RAISES
    write(other_tab, TALKS)
    expect(page.locator("#code")).to_contain_text("<b>holding</b>")
    click(other_tab, "Discard")
    assert text_of(other_tab) == RAISES
