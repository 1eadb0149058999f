"""What a later version has lost or narrowed. Each function yields a line for each break."""

import math

LOWER_BOUNDS = ("minimum", "minLength", "minItems", "minProperties")
UPPER_BOUNDS = ("maximum", "maxLength", "maxItems", "maxProperties")
# Whether a new value of these is wider cannot be told, so they may only go.
RESTRICTIONS = ("pattern", "format", "multipleOf", "exclusiveMinimum", "exclusiveMaximum", "uniqueItems")
# These may only come. All but the first are from describe_interfaces.py.
GUARANTEES = ("default", "position", "by_keyword", "takes_value", "repeatable", "variable")


def lost_values(old, new, where="", *, may_widen=False):
    """Objects may gain fields. With `may_widen`, lists may gain entries, and a `min` or `max` give way."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            if name in new:
                yield from lost_values(value, new[name], f"{where}.{name}", may_widen=may_widen)
            else:
                yield f"{where}.{name} is gone"
    elif isinstance(old, list) and isinstance(new, list) and may_widen:
        for entry in old:
            attempts = (list(lost_values(entry, other, f"{where}[]", may_widen=True)) for other in new)
            yield from min(attempts, key=len, default=[f"{where} is empty"])
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from lost_values(*pair, f"{where}[{index}]")
    elif may_widen and where.endswith((".min", ".max")):
        if new > old if where.endswith(".min") else new < old:
            yield f"{where} was {old} and is {new}"
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield f"{where} was {old!r:.200} and is {new!r:.200}"


def narrowed_input(old, new, where=""):
    """Ways in which the schema `new` refuses, or reads differently, what `old` accepted."""
    if "type" in new and old.get("type") not in (new["type"], {"number": "integer"}.get(new["type"], "")):
        yield f"{where} must now be of type {new['type']}"
    if old.get("nullable") and not new.get("nullable") and "type" in new:
        yield f"{where} may no longer be null"
    if "enum" in new and ("enum" not in old or any(value not in new["enum"] for value in old["enum"])):
        yield f"{where} must now be one of {new['enum']}"
    for key in LOWER_BOUNDS + UPPER_BOUNDS:
        sign = 1 if key in UPPER_BOUNDS else -1
        if key in new and sign * new[key] < (sign * old[key] if key in old else math.inf):
            yield f"{where} now has {key} {new[key]}"
    for key in RESTRICTIONS:
        if key in new and new[key] != old.get(key):
            yield f"{where} now has {key} {new[key]}"
    for key in GUARANTEES:
        if key in old and old[key] != new.get(key):
            yield f"{where} had {key} {old[key]!r} and has {new.get(key)!r}"
    for name in sorted(set(new.get("required", ())) - set(old.get("required", ()))):
        yield f"{where}.{name} is now required"
    yield from _in_parts(narrowed_input, old, new, where)


def weakened_output(old, new, where=""):
    """Ways in which the schema `new` promises a reader less than `old` did."""
    for key in ("type", "format"):
        if key in old and old[key] != new.get(key):
            yield f"{where} had {key} {old[key]} and has {new.get(key)}"
    if new.get("nullable") and not old.get("nullable"):
        yield f"{where} may now be null"
    for value in old.get("enum", ()):
        if value not in new.get("enum", ()):
            yield f"{where} has lost the value {value!r}"
    for name in old.get("required", ()):
        if name in new.get("properties", ()) and name not in new.get("required", ()):
            yield f"{where}.{name} may now be left out"
    yield from _in_parts(weakened_output, old, new, where)


def in_each(compare, old, new, where=""):
    """Compare two tables of schemas, name by name."""
    for name, schema in old.items():
        if name in new:
            yield from compare(schema, new[name], f"{where}.{name}")
        else:
            yield f"{where}.{name} is gone"


def _in_parts(compare, old, new, where):
    if "oneOf" in old or "oneOf" in new:
        for before in old.get("oneOf", [old]):
            yield from min(
                (list(compare(before, after, where)) for after in new.get("oneOf", [new])), key=len
            )
        return
    yield from in_each(compare, old.get("properties", {}), new.get("properties", {}), where)
    for key in ("items", "additionalProperties"):
        if isinstance(old.get(key), dict) and isinstance(new.get(key, {}), dict):
            yield from compare(old[key], new.get(key, {}), f"{where}[]")


def broken_operations(old, new):
    """Compare two OpenAPI documents. Descriptions and the names of components do not count."""
    yield from in_each(_broken_operation, _operations(old), _operations(new))


def _broken_operation(old, new, where):
    yield from narrowed_input(old["request"], new["request"], where)
    yield from in_each(weakened_output, old["replies"], new["replies"], where)


def _operations(document):
    return {
        f"{method.upper()} {path}": _operation(_inlined(operation, document["components"]["schemas"]))
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }


def _operation(operation):
    parameters = {f"{each['in']} {each['name']}": each for each in operation.get("parameters", ())}
    body = operation.get("requestBody", {})
    accepted = {name: each["schema"] for name, each in parameters.items()}
    accepted["body"] = {"properties": _by_media_type(body)}
    accepted["caller"] = {"enum": [" ".join(way) or "anyone" for way in operation.get("security", [{}])]}
    required = [name for name, each in (parameters | {"body": body}).items() if each.get("required")]
    replies = {
        status: {"properties": _by_media_type(each)} for status, each in operation["responses"].items()
    }
    return {"request": {"properties": accepted, "required": required}, "replies": replies}


def _by_media_type(message):
    return {media_type: each["schema"] for media_type, each in message.get("content", {}).items()}


def _inlined(value, components):
    if isinstance(value, list):
        return [_inlined(each, components) for each in value]
    if not isinstance(value, dict):
        return value
    if "$ref" in value:
        return _inlined(components[value["$ref"].rpartition("/")[2]], components)
    inlined = {key: _inlined(each, components) for key, each in value.items()}
    # drf-spectacular wraps a reference like this to set `nullable` or a description beside it.
    (wrapped,) = inlined.pop("allOf", [{}])
    return wrapped | inlined
