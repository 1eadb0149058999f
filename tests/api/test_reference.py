"""The words in the API reference."""

from collections import Counter

from django.urls import path
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.views import APIView

from tests.support.api import schema


class Described(serializers.Serializer):
    """Words of its own."""

    name = serializers.CharField()


class Derived(Described):
    pass


class BaseView(APIView):
    """For the maintainers."""

    def get(self, request):
        """For the maintainers too."""


class View(BaseView):
    @extend_schema(responses=Derived)
    def get(self, request):
        pass

    @extend_schema(request=None, responses=Described)
    def post(self, request):
        """What a post does."""


def test_no_docstring_is_inherited():
    made = SchemaGenerator(patterns=[path("thing", View.as_view())]).get_schema(public=True)

    schemas, operations = made["components"]["schemas"], made["paths"]["/thing"]
    assert schemas["Described"]["description"] == "Words of its own."
    assert "description" not in schemas["Derived"]
    assert operations["post"]["description"] == "What a post does."
    assert "description" not in operations["get"]


def test_no_two_schemas_or_operations_share_a_description():
    operations = [operation for methods in schema()["paths"].values() for operation in methods.values()]
    parts = [*schema()["components"]["schemas"].values(), *operations]

    uses = Counter(part["description"] for part in parts if "description" in part)
    assert set(uses.values()) == {1}, uses.most_common(1)
