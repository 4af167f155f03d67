"""Rendering a template that may come from anyone.

Jinja's sandbox keeps a template from Python's internals, but not from using all the time and memory there is. So only
part of the language is allowed, and every value that a template reads or makes is charged to a budget.
"""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from traceback import extract_tb
from typing import Any

from jinja2 import TemplateError, TemplateSyntaxError, meta, nodes, pass_context
from jinja2.filters import do_indent
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from memhub.core.errors import InvalidInput
from memhub.core.text import Text

MAX_CHARACTERS = 256 * 1024
_BUDGET, _COST_OF_A_STEP, _PROCESSOR_SECONDS = 16 * MAX_CHARACTERS, 20, 2
_ALLOWED = (
    *(nodes.Output, nodes.If, nodes.For, nodes.Assign, nodes.Name, nodes.Literal, nodes.Filter, nodes.Test),
    *(nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not, nodes.CondExpr, nodes.Concat, nodes.Add),
    *(nodes.Sub, nodes.Neg, nodes.Getattr, nodes.Getitem, nodes.Slice, nodes.Call, nodes.Keyword, nodes.Pair),
)
_FILTERS = ("default", "d", "upper", "lower", "title", "capitalize", "trim", "length", "first", "last", "int")
_MORE_FILTERS = ("list", "sort", "truncate", "wordcount")
_TESTS = ("defined", "undefined", "none", "string", "number", "in", "eq", "ne")
_METHODS = ("split", "splitlines", "strip", "lower", "upper", "startswith", "endswith")
_CHARGE = "_charge"
_RAW = "{% raw %}…{% endraw %}"
_INLINE_ENDRAW = re.compile(r"(?<=\S)([ \t]*\{%\s*endraw\s*)%\}")


def variables_of(text: str) -> dict[str, bool]:
    """Each variable in order of use, and whether it is required: one that is tested or has a default is not."""
    with _explaining_faults():
        sandbox = _Sandbox()
        tree = sandbox.checked(text)
        free = meta.find_undeclared_variables(_Charging().visit(sandbox.checked(text)).set_environment(sandbox))
        guards = [node.test for node in tree.find_all((nodes.If, nodes.CondExpr))]  # type: ignore[attr-defined]
        guards += [node.node for node in tree.find_all(nodes.Filter) if node.name in ("default", "d")]
        optional = {
            n.name for guard in guards for n in (guard, *guard.find_all(nodes.Name)) if isinstance(n, nodes.Name)
        }
        assigned = {node.name for node in tree.find_all(nodes.Name) if node.ctx == "store"}
        sandbox.compiled(text)
        return {n.name: n.name not in optional | assigned for n in tree.find_all(nodes.Name) if n.name in free}


def require_renderable(text: str) -> None:
    """Refuse what no values could fill in. It is known that every value is text."""
    variables, tree = variables_of(text), (sandbox := _Sandbox()).checked(text)
    texts = variables.keys() - {node.name for node in tree.find_all(nodes.Name) if node.ctx == "store"}

    def is_text(*operands: nodes.Node) -> bool:
        return any(isinstance(operand, nodes.Name) and operand.name in texts for operand in operands)

    for node in tree.find_all(nodes.Node):
        if (isinstance(node, nodes.Sub | nodes.Neg | nodes.Call) and is_text(*_operands(node))) or (
            isinstance(node, nodes.Getattr) and is_text(node.node) and node.attr not in _METHODS
        ):
            raise _mistake(node.lineno, Text("a variable is text, and its name has only letters, digits and _"))
        # Inside an `if`, Jinja would look for these only when it gets there.
        if isinstance(node, nodes.Filter | nodes.Test) and node.name not in sandbox.filters | sandbox.tests:
            raise _mistake(node.lineno, Text("there is no filter or test called {text}", text=node.name))
    # Other faults may come of these very values, but a wrong type comes of any.
    with suppress(TemplateError, ValueError, LookupError, ArithmeticError, AttributeError, AssertionError):
        try:
            for _ in sandbox.compiled(text).generate(dict.fromkeys(variables, "1")):
                pass
        except TypeError as error:
            lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == "<template>"]
            raise _mistake(lines[-1] if lines else 1, str(error)[:200]) from None


def _operands(node: nodes.Sub | nodes.Neg | nodes.Call) -> tuple[nodes.Node, ...]:
    return (node.left, node.right) if isinstance(node, nodes.Sub) else (node.node,)


def _mistake(line: int | None, cause: str) -> InvalidInput:
    return InvalidInput(
        "The template has a mistake at line {line}: {cause}. To keep braces as they are, put them in {example}.",
        line=line,
        cause=cause,
        example=_RAW,
        name="text",
    )


def render(text: str, values: Mapping[str, str]) -> str:
    with _explaining_faults():
        pieces, size = [], 0
        for piece in _Sandbox().compiled(text).generate(values):
            pieces.append(piece)
            _require_small(size := size + len(piece))
        return "".join(pieces).encode(errors="replace").decode()


class _Sandbox(ImmutableSandboxedEnvironment):
    """One for each rendering, since it holds the budget."""

    def __init__(self) -> None:
        super().__init__(optimized=False, keep_trailing_newline=True, trim_blocks=True, lstrip_blocks=True)
        self.globals.clear()
        self.tests = {name: self.tests[name] for name in _TESTS}
        self.filters = {name: self.filters[name] for name in (*_FILTERS, *_MORE_FILTERS)}
        self.filters |= {"replace": _replace, "join": _join, "indent": _indent, _CHARGE: self._charger()}

    def checked(self, text: str) -> nodes.Template:
        # Jinja drops the line break after a tag, which would join a line that ends in literal braces to the next.
        tree = self.parse(_INLINE_ENDRAW.sub(r"\1+%}", text))
        for node in tree.find_all(nodes.Node):
            if not isinstance(node, _ALLOWED) or getattr(node, "attr", "").startswith("_"):
                raise InvalidInput(
                    "Line {line} of the template uses something that prompts may not. "
                    "Keep to variables, filters, if, for and set.",
                    line=node.lineno,
                    name="text",
                )
        return tree

    def compiled(self, text: str) -> Any:
        return self.from_string(_Charging().visit(self.checked(text)).set_environment(self))

    def is_safe_callable(self, obj: Any) -> bool:
        return isinstance(getattr(obj, "__self__", None), str) and obj.__name__ in _METHODS

    @staticmethod
    def _charger() -> Callable[[Any, Any], Any]:
        spent, deadline = 0, time.thread_time() + _PROCESSOR_SECONDS

        @pass_context  # Which also keeps Jinja from working anything out while it compiles.
        def charge(context: Any, value: Any) -> Any:
            nonlocal spent
            _require_small(size := _size(value))
            spent += size + _COST_OF_A_STEP
            if spent > _BUDGET or time.thread_time() > deadline:
                raise InvalidInput("The template does too much work. Use fewer loops or shorter values.")
            return value

        return charge


class _Charging(NodeTransformer):
    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node)
        is_value = isinstance(node, nodes.Expr) and not isinstance(node, nodes.TemplateData | nodes.Slice)
        if is_value and getattr(node, "ctx", "load") == "load":
            return nodes.Filter(node, _CHARGE, [], [], None, None, lineno=node.lineno)
        return node


def _size(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return sum(_size(item) + 1 for item in value)
    return len(value) if isinstance(value, str) else value.bit_length() if isinstance(value, int) else 1


def _require_small(size: int) -> None:
    if size > MAX_CHARACTERS:
        raise InvalidInput("The prompt would be longer than {limit} characters. Shorten it.", limit=MAX_CHARACTERS)


# These three can multiply their input, so the size is checked before the text is made.
def _replace(text: Any, old: Any, new: Any) -> str:
    _require_small(str(text).count(str(old)) * len(str(new)))
    return str(text).replace(str(old), str(new))


def _join(items: Any, separator: Any = "") -> str:
    _require_small(len(items) * len(str(separator)))
    return str(separator).join(map(str, items))


def _indent(text: Any, width: int = 4, first: bool = False) -> str:
    _require_small((len(str(text).splitlines()) + 1) * int(width))
    return do_indent(str(text), int(width), first)


@contextmanager
def _explaining_faults() -> Iterator[None]:
    try:
        yield
    except TemplateSyntaxError as error:
        raise _mistake(error.lineno, (error.message or "").rstrip(".")) from None
    except (RecursionError, SyntaxError, MemoryError):
        raise InvalidInput("The template is nested too deeply. Simplify it.", name="text") from None
    except (
        TemplateError,
        TypeError,
        ValueError,
        LookupError,
        ArithmeticError,
        AttributeError,
        AssertionError,
    ) as error:
        raise InvalidInput(
            "The template could not be filled in: {cause}. Correct it and try again.", cause=str(error)[:200]
        ) from None
