"""Makes a command's function into a parser. The only module that knows Typer's insides."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, get_origin, get_type_hints

import typer

from ..plugins import Context, Event, Result
from ..plugins.options import Options, flag

Function = Callable[..., Iterable[Event]]
KEYWORD = inspect.Parameter.KEYWORD_ONLY
JSON = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
FREE_TEXT = ("prompt", "text", "value")


@dataclass(frozen=True)
class Flag:
    names: list[str]
    help: str
    takes_value: bool
    choices: list[str]


@dataclass(frozen=True)
class Call:
    events: Iterator[Event]
    """Nothing has run until these are asked for."""
    json: bool = False


class Command:
    """A parameter of an `Options` type becomes one flag for each of its fields.

    One of a `Context` type receives the session. All others are Typer's.
    """

    def __init__(self, name: str, function: Function, prefix: str = "rnnchat ") -> None:
        self.name = name
        self.function = function
        self.prefix = prefix
        self.summary = (inspect.getdoc(function) or "").partition("\n")[0]

    def call(self, arguments: list[str], session: Context) -> Call:
        options = arguments[: arguments.index("--")] if "--" in arguments else arguments
        if "--help" in options or "-h" in options:
            return Call(iter([Result({}, self.help())]))
        with self._parser.make_context(self.prefix + self.name, list(arguments)) as context:
            values = self._parser.invoke(context)
            typed = {k for k in values if context.get_parameter_source(k).name != "DEFAULT"}
        json = values.pop("as_json")
        for name, hint in self._hints.items():
            if _is_a(hint, Options):
                group = {field: values.pop(field) for field in hint.model_fields}
                values[name] = hint(**{k: v for k, v in group.items() if k in typed})
            elif _is_a(hint, Context):
                values[name] = session
        return Call(self._run(values), json)

    def help(self) -> str:
        parser = self._parser
        context = parser.context_class(
            parser, info_name=self.prefix + self.name, max_content_width=100
        )
        return parser.get_help(context)

    @cached_property
    def flags(self) -> list[Flag]:
        return [
            Flag(
                [*parameter.opts, *parameter.secondary_opts],
                parameter.help or "",
                not parameter.is_flag,
                _choices(self._annotations[parameter.name]),
            )
            for parameter in self._parser.params
            if parameter.param_type_name == "option"
        ]

    @cached_property
    def arguments(self) -> list[str]:
        return [p.name for p in self._parser.params if p.param_type_name == "argument"]

    @property
    def takes_free_text(self) -> bool:
        return any(name in FREE_TEXT for name in self.arguments[-1:])

    def _run(self, values: dict[str, Any]) -> Iterator[Event]:
        yield from self.function(**values) or ()

    @cached_property
    def _hints(self) -> dict[str, Any]:
        hints = get_type_hints(self.function, include_extras=True)
        return {name: hint for name, hint in hints.items() if name != "return"}

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        parameters = []
        for name, parameter in inspect.signature(self.function).parameters.items():
            hint = self._hints.get(name, str)
            if _is_a(hint, Options):
                parameters += _flags_of(hint)
            elif not _is_a(hint, Context):
                parameters.append(parameter.replace(kind=KEYWORD, annotation=hint))
        return [*parameters, inspect.Parameter("as_json", KEYWORD, default=False, annotation=JSON)]

    @property
    def _annotations(self) -> dict[str, Any]:
        return {parameter.name: parameter.annotation for parameter in self._parameters}

    @cached_property
    def _parser(self) -> Any:
        def collect(**values: Any) -> dict[str, Any]:
            return values

        vars(collect)["__signature__"] = inspect.Signature(self._parameters)
        collect.__annotations__ = self._annotations
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(self.name, help=inspect.getdoc(self.function))(collect)
        return typer.main.get_command(app)


def _flags_of(group: type[Options]) -> Iterator[inspect.Parameter]:
    for name, field in group.model_fields.items():
        hint, default, names = field.annotation, field.default, flag(name)
        if hint == bool | None:
            names += f"/--no-{names[2:]}"
        elif hint == str | float | None:
            hint = str | None
        elif get_origin(hint) is list:
            hint, default = list[str] | None, None
        option = typer.Option(names, help=field.description, show_default=bool(default))
        yield inspect.Parameter(name, KEYWORD, default=default, annotation=Annotated[hint, option])


def _choices(hint: Any) -> list[str]:
    """The strings of any `Literal` inside an annotation."""
    if isinstance(hint, str):
        return [hint]
    return [choice for inner in getattr(hint, "__args__", ()) for choice in _choices(inner)]


def _is_a(hint: Any, base: type) -> bool:
    return get_origin(hint) is None and isinstance(hint, type) and issubclass(hint, base)
