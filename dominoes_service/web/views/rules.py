import random
from functools import cache
from itertools import count

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dominoes_kit import engine
from dominoes_service.web.views.visitors import variant_named

TILES_PICTURED = 12


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    variants = [(variant, example(variant.name)) for variant in engine.VARIANTS.values()]
    return render(request, "web/rules/list.html", {"variants": variants})


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponse:
    variant = variant_named(name)
    view = example(variant.name)
    context = {
        "variant": variant,
        "view": view,
        "rules": view.rules,
        "options": engine.variant_to_json(variant)["options"],
        "hand_sizes": [(size, engine.make_rules(variant.name, size).hand_size) for size in variant.players],
    }
    return render(request, "web/rules/page.html", context)


@cache
def example(name: str) -> engine.View:
    """A hand in progress with a tile on every end, played by the engine, so that it cannot break a rule."""
    rules = engine.make_rules(name, engine.VARIANTS[name].players[0])
    wanted = min(TILES_PICTURED, rules.hand_size * rules.players - 2)
    seeds = (random.Random(f"{name} {attempt}") for attempt in count())
    while True:
        rng = next(seeds)
        state = engine.this_hand_only(engine.new_game(rules, rng.randbytes(32)))
        while state.to_move is not None:
            view = engine.view(state, None)
            if len(view.table.tiles) == wanted and _shows_its_layout(view):
                return view
            state = engine.play(state, rng.choice(engine.legal_moves(state)))


def _shows_its_layout(view: engine.View) -> bool:
    arms = view.table.arms
    return all(arms.values()) and (view.rules.layout != "spinner" or engine.End.UP in arms)
