from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dominoes_kit import engine
from dominoes_service.web.example_positions import example
from dominoes_service.web.views.errors import variant_or_404


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    return render(request, "web/rules/list.html", {"variants": engine.VARIANTS.values()})


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponse:
    variant = variant_or_404(name)
    view = example(variant.name)
    tables = [engine.make_rules(variant.name, size) for size in variant.players]
    context = {
        "variant": variant,
        "view": view,
        "rules": view.rules,
        "options": engine.variant_to_json(variant)["options"],
        "hand_sizes": [(table.players, table.hand_size) for table in tables],
        "left_out": [(table.players, table.tile_set.without) for table in tables if table.tile_set.without],
    }
    return render(request, "web/rules/page.html", context)
