"""What drf-spectacular cannot learn from the views."""

import threading
from functools import cache
from typing import Any

from django.http import HttpResponse
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request

from dominoes_base.refusals import STATUS_BY_CODE
from dominoes_service.api.codec import JSON, Renderer, to_json
from dominoes_service.api.problems import PROBLEM_JSON

_making_schema = threading.Lock()

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_PROBLEM = {
    "type": "object",
    "required": ["type", "title", "status", "code", "detail"],
    "properties": {
        "type": _TEXT,
        "title": _TEXT,
        "status": {"type": "integer"},
        "code": _TEXT | {"enum": list(STATUS_BY_CODE)},
        "detail": _TEXT | {"description": "What went wrong, and what to do."},
        "errors": {"type": "object", "additionalProperties": _TEXTS, "description": "By field."},
        "legal_moves": _TEXTS,
        "cause": _TEXT | {"description": "What makes the service unavailable, if it is known."},
        "limit": _TEXT | {"description": "The name of the limit that was reached."},
    },
}


class Schema(SpectacularAPIView):
    renderer_classes = [Renderer]

    def _get_schema_response(self, request: Request) -> HttpResponse:
        with _making_schema:
            return HttpResponse(_schema(), content_type=JSON)


@cache
def _schema() -> bytes:
    """It is slow to make, and changes only with the code."""
    return to_json(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "dominoes_service.api.auth.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "An account key or a bot key."}


class SiteScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    """The session is for the site's own pages, and is not offered to programs."""

    target_class = "dominoes_service.api.auth.SiteAuthentication"
    name: list[str] = []

    def get_security_requirement(self, auto_schema: Any) -> Any:
        return None

    def get_security_definition(self, auto_schema: Any) -> list[dict[str, Any]]:
        return []


def add_problems(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["schemas"]["Problem"] = _PROBLEM
    content = {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"]["4XX"] = {"description": "Refused; `code` says why.", "content": content}
            operation["responses"]["503"] = {"description": "Wait for `Retry-After`.", "content": content}
    return result
