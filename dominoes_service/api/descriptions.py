"""Which docstrings appear in the API reference."""

from inspect import cleandoc
from typing import Any

from drf_spectacular.openapi import AutoSchema


class OwnDocstrings(AutoSchema):
    """A schema has its serializer's docstring, and an operation its method's. Neither inherits one."""

    def get_description(self) -> str:  # type: ignore[override]
        return cleandoc(getattr(self.view, self.method.lower()).__doc__ or "")

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)  # type: ignore[no-untyped-call]
        if not serializer.__doc__:
            schema.pop("description", None)
        return schema
