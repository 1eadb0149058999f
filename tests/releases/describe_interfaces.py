"""Print, as JSON, what a program or an operator can rely on in the installed version.

A release's own Python runs this, so it imports nothing from the tests. Whatever takes input (a command, a
function) is described as a JSON schema of an object, so that one comparison serves for all, and for the API.
"""

import argparse
import dataclasses
import inspect
import json
import os
import re
import runpy
from collections.abc import Mapping
from enum import EnumType
from importlib import import_module
from importlib.util import find_spec
from typing import Literal, get_args, get_origin
from unittest.mock import patch

import django
import typer
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, get_commands, load_command_class

SETTINGS_MODULE = "dominoes_service.settings"
# Values in each form that a variable accepts. They are only parsed: nothing connects to them.
SETTINGS = {
    "DATABASE_URL": ["postgresql://u:p%40ss@db.example:5432/d", "postgres://db.example/d?sslmode=require"],
    "REDIS_URL": ["redis://:p%40ss@redis.example:6379/0", "rediss://redis.example"],
    "DOMINOES_DATA_DIR": ["relative/folder"],
    "DOMINOES_PUBLIC_URL": ["https://dominoes.example", "https://Dominoes.example:8443/"],
    "DOMINOES_SECRET_KEY": ["short"],
    "DOMINOES_ADMIN_PASSWORD": ["a password"],
    "DOMINOES_TRUSTED_PROXIES": ["*", "192.0.2.1", "192.0.2.0/24, ::1"],
    "DOMINOES_PROXY_ADDRESS": ["127.0.0.1:443", "proxy.example:443", "[::1]:443"],
    "DOMINOES_METRICS_TOKEN": ["a-token"],
    "DOMINOES_LOG_LEVEL": ["warning", "info", "error", "INFO"],
    "DOMINOES_RATE_LIMITS": ["on", "off", "OFF"],
    "DOMINOES_HOSTING": ["on", "off", "OFF"],
    "DOMINOES_HOUSE_LADDER_GAMES": ["1", "32", "1000000"],
    "DOMINOES_MAX_QUEUED_REQUESTS": ["1", "2000", "1000000"],
    "DOMINOES_MAX_PARKED_POLLS": ["1", "20000", "1000000"],
}
NUMBERS = {int: "integer", float: "number"}
KIT_MODULES = ["", ".analysis", ".arena", ".bots", ".client", ".engine", ".errors", ".learn", ".records"]
# Exported, but docs/kit.md does not offer them. Only the arena makes a Report.
NOT_PUBLIC = {"SEARCHERS", "Json", "Report.__init__"}


def inputs(properties, required):
    return {"properties": properties, "required": sorted(required)}


def settings():
    def load(**variables):
        # A public server insists on a key of this length.
        with patch.dict(os.environ, {"DOMINOES_SECRET_KEY": "k" * 50} | variables):
            return {
                name: value for name, value in runpy.run_module(SETTINGS_MODULE).items() if name.isupper()
            }

    def effect(name, value):
        try:
            return "the default" if load(**{name: value}) == load() else "takes effect"
        except ImproperlyConfigured as error:
            return f"refused: {error}"

    return {
        name: {value: effect(name, value) for value in ["", *values]} for name, values in SETTINGS.items()
    }


def service_commands():
    of_django = {action.dest for action in BaseCommand().create_parser("", "")._actions}
    commands = {}
    for name, app in get_commands().items():
        if not app.startswith("dominoes_service"):
            continue
        properties, required, position = {}, [], 0
        for action in load_command_class(app, name).create_parser("", name)._actions:
            if action.dest in of_django or action.help == argparse.SUPPRESS:
                continue
            schema = {"takes_value": action.nargs != 0}
            if action.choices:
                schema["enum"] = list(action.choices)
            if action.type in NUMBERS:
                schema["type"] = NUMBERS[action.type]
            if action.default is not None:
                schema["default"] = str(action.default)
            position += not action.option_strings
            spellings = action.option_strings or [f"argument {position}"]
            properties |= dict.fromkeys(spellings, schema)
            required += spellings[:1] if action.required else []
        commands[name] = inputs(properties, required)
    return commands


def kit_commands():
    # The application exists only inside main(), which calls it.
    with patch.object(typer.Typer, "__call__", autospec=True) as call:
        import_module("dominoes_kit.cli").main()
    commands = {}
    for name, command in typer.main.get_command(call.call_args.args[0]).commands.items():
        properties, required, position = {}, [], 0
        for parameter in command.params:
            is_argument = parameter.param_type_name == "argument"
            position += is_argument
            spellings = [f"argument {position}"] if is_argument else parameter.opts + parameter.secondary_opts
            properties |= dict.fromkeys(spellings, kit_flag(parameter))
            required += spellings[:1] if parameter.required else []
        commands[name] = inputs(properties, required)
    return commands


def kit_flag(parameter):
    kind = parameter.type_descriptor.annotation
    choices = [each.value for each in kind] if isinstance(kind, EnumType) else None
    schema = {
        "takes_value": not getattr(parameter, "is_flag", False),
        "repeatable": parameter.multiple or parameter.nargs == -1 or None,
        "variable": parameter.envvar,
        "default": None if parameter.default is None else str(parameter.default),
        "type": NUMBERS.get(kind),
        "minimum": parameter.min,
        "maximum": parameter.max,
        "enum": list(get_args(kind)) if get_origin(kind) is Literal else choices,
    }
    return {key: value for key, value in schema.items() if value is not None}


def signature(function):
    properties, required = {}, []
    for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            properties["*" if parameter.kind == parameter.VAR_POSITIONAL else "**"] = {}
            continue
        schema = properties[name] = {}
        if parameter.kind != parameter.KEYWORD_ONLY:
            schema["position"] = position
        if parameter.kind != parameter.POSITIONAL_ONLY:
            schema["by_keyword"] = True
        if parameter.default is parameter.empty:
            required.append(name)
        else:
            schema["default"] = repr(parameter.default)
    return inputs(properties, required)


def members(cls):
    """Methods, with their signatures, and attributes. The constructors of plain records are left out."""
    found = {f"is a {base.__name__}": {} for base in cls.__mro__[1:] if issubclass(base, Exception)}
    is_record = dataclasses.is_dataclass(cls) or issubclass(cls, tuple)
    for owner in reversed([base for base in cls.__mro__ if base.__module__.startswith("dominoes_kit")]):
        assigned = re.findall(r"self\.([a-z]\w*)(?::[^=\n]+)? = ", inspect.getsource(owner))
        for name in [*assigned, *inspect.get_annotations(owner), *vars(owner)]:
            if not name.startswith("_") or name in ("__contains__", "__lt__", "__enter__", "__exit__"):
                value = getattr(cls, name, None)
                found[name] = signature(value) if inspect.isfunction(value) else {}
        constructor = vars(owner).get("__new__" if is_record else "__init__")
        if constructor and not issubclass(cls, tuple) and f"{cls.__name__}.__init__" not in NOT_PUBLIC:
            found["()"] = signature(cls)
    # A named tuple can be unpacked and indexed.
    return found | {name: {"position": place} for place, name in enumerate(getattr(cls, "_fields", ()))}


def kit_names():
    names = {}
    # An older release lacks some.
    for module in map(import_module, filter(find_spec, (f"dominoes_kit{suffix}" for suffix in KIT_MODULES))):
        exported = getattr(module, "__all__", [name for name in vars(module) if not name.startswith("_")])
        for name in sorted(set(exported) - NOT_PUBLIC):
            value = getattr(module, name)
            if inspect.isclass(value):
                description = {"properties": members(value)}
            elif isinstance(value, Mapping):
                description = {"properties": {key: {} for key in value}}
            else:
                description = signature(value) if callable(value) else {}
            names[f"{module.__name__}.{name}"] = description
    return names


def tasks():
    app = import_module("dominoes_service.celery").app
    app.loader.import_default_modules()
    return {name: {} for name in sorted(app.tasks) if not name.startswith("celery.")}


def openapi():
    return import_module("drf_spectacular.generators").SchemaGenerator().get_schema(public=True)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = SETTINGS_MODULE
    django.setup()
    parts = (openapi, service_commands, kit_commands, kit_names, tasks, settings)
    print(json.dumps({part.__name__: part() for part in parts}, default=str))
