"""The comparisons themselves: each kind of break is found, and additions pass."""

import pytest

from tests.releases.comparing import lost_values, narrowed_input, weakened_output
from tests.releases.pinned import RELEASES
from tests.releases.restoring import lost_data

TEXT = {"type": "string"}


def test_a_release_is_pinned():
    assert RELEASES


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ({"properties": {"a": TEXT}}, {"properties": {}}),
        ({"properties": {"a": TEXT}}, {"properties": {"a": TEXT}, "required": ["a"]}),
        ({"enum": ["a", "b"]}, {"enum": ["a"]}),
        (TEXT, TEXT | {"enum": ["a"]}),
        ({"type": "number"}, {"type": "integer"}),
        ({}, TEXT),
        (TEXT | {"nullable": True}, TEXT),
        ({"minimum": 0}, {"minimum": 1}),
        ({}, {"minLength": 1}),
        ({"items": {"maxLength": 9}}, {"items": {"maxLength": 8}}),
        ({}, {"maximum": 100}),
        ({}, {"pattern": "^a"}),
        ({"position": 0}, {}),
        ({"oneOf": [TEXT, {"type": "integer"}]}, TEXT),
    ],
)
def test_input_may_widen_but_not_narrow(wide, narrow):
    assert list(narrowed_input(wide, narrow))
    assert not list(narrowed_input(narrow, wide))


@pytest.mark.parametrize(
    ("more", "less"),
    [
        ({"items": {"properties": {"a": TEXT}}}, {"items": {"properties": {}}}),
        ({"properties": {"a": TEXT}, "required": ["a"]}, {"properties": {"a": TEXT}}),
        ({"enum": ["a", "b"]}, {"enum": ["a"]}),
        (TEXT, TEXT | {"nullable": True}),
        (TEXT, {}),
    ],
)
def test_a_reply_may_promise_more_but_not_less(more, less):
    assert list(weakened_output(more, less))
    assert not list(weakened_output(less, more))


def test_a_document_may_gain_fields_and_only_a_catalogue_may_widen():
    old = {"rows": [{"name": "a", "max": 5}]}
    wider = {"rows": [{"name": "b", "max": 1}, {"name": "a", "max": 6, "new": 1}]}
    assert not list(lost_values(old, {"rows": [{"name": "a", "max": 5, "new": 1}]}))
    assert list(lost_values(old, {"rows": [{"name": "a"}]})) == [".rows[0].max is gone"]
    assert list(lost_values(old, wider))
    assert not list(lost_values(old, wider, may_widen=True))
    assert list(lost_values(old, {"rows": [{"name": "a", "max": 4}]}, may_widen=True))
    assert list(lost_values(old, {"rows": []}, may_widen=True))


def test_tables_may_gain_rows_and_columns_but_lose_no_value():
    old = {"t": [{"id": 1, "a": "x"}, {"id": 2, "a": None}]}
    grown = {"t": [row | {"b": 0} for row in [*old["t"], {"id": 3, "a": "y"}]]}
    assert not list(lost_data(old, grown))
    assert list(lost_data(old, {"t": [{"id": 1}, {"id": 2}]})) == ["t.a has lost data"]
    assert list(lost_data(old, {"t": [{"id": 1, "a": None}, {"id": 2, "a": "x"}]}))
    assert list(lost_data(old, {}))
