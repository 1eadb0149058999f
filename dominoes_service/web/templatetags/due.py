from typing import Any

from django import template
from django.http import HttpRequest

from dominoes_service.web.views.due import due_context

register = template.Library()


@register.inclusion_tag("web/parts/due.html")
def due_sign(request: HttpRequest) -> dict[str, Any]:
    match = request.resolver_match
    return due_context(request, match.kwargs.get("game_id", "") if match else "")
