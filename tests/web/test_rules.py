import pytest

from dominoes_kit import engine


@pytest.mark.parametrize("name", engine.VARIANTS)
@pytest.mark.any_database
def test_each_variant_has_a_picture_and_lists_its_options(stranger, name):
    page = stranger.get(f"/rules/{name}")
    assert len(page.values("aria-label", "g")) >= 10
    assert all(option in page.text for option in engine.variant_to_json(engine.VARIANTS[name])["options"])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("draw", "Each player gets 7 at a table of 2, 5 at a table of 3 or 4."),
        ("blind-hughie", "Each player gets 5. They lie face down"),
        ("block", "Otherwise you pass."),
        ("standard-draw", "less any of their own"),
        ("ALL-FIVES", "rounded to the nearest 5"),
        ("fives-and-threes-pub", "61 points exactly"),
        ("jamaican", "fewest pips wins it for their side, whatever their partner holds."),
        ("cut-throat", "The 28 tiles from 0-0 to 6-6 are shuffled, without the 0-0 at a table of 3."),
        ("puerto-rican", "a chuchazo, worth 100 more"),
        ("dominican", "a tie goes to the blocker"),
        ("dominican", "a pass bonus of 25"),
        ("cuban", "The 55 tiles from 0-0 to 9-9 are shuffled. Each player gets 10."),
    ],
)
@pytest.mark.any_database
def test_the_words_follow_the_engines_rules(stranger, name, words):
    assert words in stranger.get(f"/rules/{name}").text
