from django import template
from django.http import HttpRequest
from django.urls import reverse

from dominoes_service.web import kit_wheel

register = template.Library()

_DOORS = ("web:sign-in", "web:sign-up")


@register.simple_tag
def and_back(request: HttpRequest, door: str) -> str:
    """The address of the page to sign in or up, such that it leads back to where the visitor is."""
    if request.resolver_match and request.resolver_match.view_name in _DOORS:
        back = request.GET.get("next")
    else:
        back = request.get_full_path() if request.method == "GET" and request.path != "/" else None
    return reverse(door, query={"next": back} if back else None)


@register.simple_tag
def kit_installation(request: HttpRequest) -> str:
    """By its address, because a public index could answer to its name. Many systems' pip needs the venv."""
    wheel = request.build_absolute_uri(reverse("web:kit", args=[kit_wheel.file_name()]))
    return f"python3 -m venv .venv\n. .venv/bin/activate\npip install {wheel}"
