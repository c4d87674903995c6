"""What the names in one landscape's formulas stand for. Text from a file and from Python is read here alike."""

import keyword
import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.algebra import Algebra, Filtered, Value, is_condition
from branewalk.landscape.formulas.evaluator import Evaluator, Function, Variables
from branewalk.landscape.formulas.matrices import Array
from branewalk.landscape.formulas.parameters import as_value, plain
from branewalk.landscape.formulas.sympy_functions import Expression, all_of, any_of
from branewalk.landscape.formulas.syntax import FUNCTIONS, Formula, called, identifier, spelling

if TYPE_CHECKING:
    from branewalk.landscape.definition import Landscape


class Scope:
    """`names` holds the coordinates, definitions, functions and observables. Parameters are looked up last."""

    def __init__(self, landscape: "Landscape", names: dict[str, Value] | None = None) -> None:
        self._landscape = landscape
        self.names = dict(names or {})
        self.algebra = Algebra(self._share)
        self._measured = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Scope, (self._landscape, self.names)

    def add_symbols(self, name: str, symbols: np.ndarray[Any, Any]) -> None:
        self.names[identifier(name)] = symbols.tolist()
        for symbol in symbols.flat:
            self.names.setdefault(identifier(symbol.name), symbol)

    def value(self, given: Any, variables: Variables | None = None) -> Value:
        """A formula, a plain number, or lists of them."""
        if isinstance(given, (list, tuple, np.ndarray)):
            return self.algebra.evaluated(self.value(entry, variables) for entry in given)
        if isinstance(given, (str, Formula)):
            formula = parsed(given)
            return self._evaluator(formula).evaluate(formula, variables)
        if isinstance(given, dict):
            raise InputError("expected a formula in quotes, not a table")
        return given if isinstance(given, sympy.Basic) else as_value(plain(given))

    def bindings(self, loops: str) -> list[Variables]:
        """The variables of each turn of a loop header, such as `i in range(3)`."""
        return self._evaluator(Formula(f"0 for {loops}")).bindings(loops)

    def condition(self, given: Any) -> Expression:
        """A condition, or a list of them that must all hold."""
        condition = self._all_hold(self.value(given))
        return all_of() if condition is sympy.true else any_of() if condition is sympy.false else condition

    def constants(self, given: Any, what: str) -> np.ndarray[Any, Any]:
        """A whole number, or an array of them."""
        value = self.value(given)
        if not _is_array(value):
            raise InputError(f"{what} must be a whole number, or a list of them")
        return np.array(np.frompyfunc(self.algebra.constant, 2, 1)(np.array(value, object), what), object)

    def define(self, heading: str, given: Any) -> Value:
        """Numbers become the landscape's definitions. Anything else is put in where it is used."""
        key, arguments = read_heading(heading)
        if arguments is not None:
            self.names[key] = self._function(spelling(key), arguments, parsed(given))
            return None
        value = self.value(given)
        if _is_array(value):
            formulas = np.array(value, dtype=object)
            if not all(map(self._is_plain, formulas.flat)):
                symbols = np.array(self._landscape.define(heading, value), dtype=object)
                for index, formula in np.ndenumerate(formulas):
                    formulas[index] = formula if self._is_plain(formula) else symbols[index]
                value = Array(formulas.tolist()) if isinstance(value, Array) else formulas.tolist()
        self.names[key] = value
        self._measure_definitions()
        return value

    def columns(self, name: str, value: Value) -> Iterator[tuple[str, Expression]]:
        """The observables that a value makes: one for a number, and one for each entry of a list."""
        if isinstance(value, list):
            for index, entry in enumerate(self.algebra.fixed(value)):
                yield from self.columns(f"{name}_{index}", entry)
        else:
            yield name, self.algebra.number(value)

    def _evaluator(self, formula: Formula) -> Evaluator:
        self._measure_definitions()
        parameters: dict[str, Any] = {identifier(str(x)): y for x, y in self._landscape.parameters.items()}
        for name in formula.names.keys() - self.names.keys():
            if name in parameters:
                with placed(f"the parameter {spelling(name)}"):
                    parameters[name] = as_value(plain(parameters[name]))
            elif name in self._landscape.observable_names:
                raise InputError(
                    f"the column {name} comes from a Python function, which a formula cannot use; "
                    f'write lambda point: point["{name}"] ..., or choose rows by it with --where'
                )
        return Evaluator(ChainMap(self.names, parameters), self.algebra)

    def _function(self, name: str, arguments: list[str], body: Any) -> Function:
        if not isinstance(body, Formula):
            raise InputError("a function is one formula in quotes")
        return self._evaluator(body).function(name, arguments, body)

    def _measure_definitions(self) -> None:
        definitions = self._landscape.definitions
        for symbol in reversed(list(islice(reversed(definitions), len(definitions) - self._measured))):
            self.algebra.name(symbol, definitions[symbol])
        self._measured = len(definitions)

    def _share(self, formula: Expression) -> Expression:
        symbol = self._landscape.define(f"_part{len(self._landscape.definitions)}", formula)
        self._measure_definitions()
        return symbol

    def _is_plain(self, formula: Expression) -> bool:
        return bool(formula.is_Atom) or self.algebra.is_real_constant(formula)

    def _all_hold(self, value: Value) -> Expression:
        algebra = self.algebra
        if isinstance(value, Filtered):
            return algebra.connect(any_of, [algebra.negate(value.present), self._all_hold(value.value)])
        if isinstance(value, list):
            return algebra.connect(all_of, [self._all_hold(entry) for entry in value])
        if not is_condition(value):
            raise InputError("this is a value, not a condition; compare it with something, as in `... == 0`")
        return value


@contextmanager
def placed(place: str) -> Iterator[None]:
    """Put `place` before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def parsed(given: Any) -> Any:
    if isinstance(given, list):
        return [parsed(entry) for entry in given]
    return Formula(given) if isinstance(given, str) else given


def has_text(given: Any) -> bool:
    return any(map(has_text, given)) if isinstance(given, (list, tuple)) else isinstance(given, str)


def read_heading(heading: str) -> tuple[str, list[str] | None]:
    """The key in `Scope.names` for a heading `x` or `f(a, b)`, and a function's arguments."""
    match = re.fullmatch(r"\s*(.*?)\s*\((.*)\)\s*", heading)
    if not match:
        return checked_name(heading), None
    arguments = [checked_name(part.strip()) for part in match[2].split(",")] if match[2].strip() else []
    if match[1] in FUNCTIONS:
        raise InputError(f"{match[1]} is a function of the language already; choose another name")
    if len(set(arguments)) < len(arguments):
        raise InputError("two arguments have the same name")
    return called(checked_name(match[1])), arguments


def checked_name(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(identifier(name)) or "·" in name:
        raise InputError("a name is letters, digits and _, starts with a letter, and is no Python keyword")
    return identifier(name)


def _is_array(value: Value) -> bool:
    """Whether this is a number, or a rectangular array of numbers."""
    level = [value]
    while level and all(isinstance(x, list) and len(x) == len(level[0]) for x in level):
        level = [entry for row in level for entry in row]
    return all(isinstance(x, sympy.Expr) for x in level)
