"""D6 models in LaTeX: a line for each stack, with its wrapping numbers and intersections."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from numbers import Rational
from string import ascii_lowercase
from typing import Any

from branewalk.landscape.presentation import Figure, Typesetter

_SYMBOLS = {
    "fillers": "F",
    "moduli": "U",
    "gauge_group": "G",
    "hidden_group": r"G_{\mathrm{hidden}}",
    "inverse_couplings": "g_a^2/g^2",
    "ga2_over_gb2": "g_a^2/g_b^2",
    "ga2_over_gc2": "g_a^2/g_c^2",
    "ga2_over_gy2": "g_a^2/g_Y^2",
    "sin2_theta": r"\sin^2\theta_W",
    "higgs": "n_H",
    "all_higgs": r"n_H^{\mathrm{all}}",
    "nonchiral_higgs": r"n_H^{\mathrm{nonchiral}}",
    "nonchiral_higgs_other": r"n_H^{\mathrm{nonchiral,\,other}}",
    "massless_u1s": "n_{U(1)}",
    "beta_functions": r"\beta^g",
    "yukawa_rank": r"\mathrm{rank}\,Y",
}
_NUMBERED_SYMBOLS = {
    r"I_([a-z]{2})": r"I_{\1}",
    r"I_([a-z]{2})_image": r"I_{\1'}",
    r"sym_([a-z])": r"\\mathrm{Sym}_{\1}",
    r"anti_([a-z])": r"\\mathrm{Anti}_{\1}",
    r"chi_squared_(\d)": r"\\chi_{\1}^2",
    r"([a-z])_([0-2])_([01])": lambda x: f"{'nl'[int(x[3])]}_{x[1]}^{int(x[2]) + 1}",
}
_COORDINATE = re.compile(r"[a-z]_[0-2]_[01]|N_(\d+|[a-z])")
_SELDOM_PRINTED = re.compile(
    "hidden_group|unfixed_moduli|chi_squared_.|inverse_couplings|nonchiral_higgs.*|exotic_multiplets|confining"
)
_STACK = r"\[-?[1-9]?\d{1,9}(,-?\d{1,9}){6}\]"
_STACKS = re.compile(rf"\[({_STACK}(,{_STACK})*)?\]", re.ASCII)
_FACTOR = re.compile(r"(U|SU|USp|SO)\((\d{1,9})\)", re.ASCII)
_MULTIPLET = re.compile(r"(\d{1,9}) \(((?:\d{1,9}\*?,)*\d{1,9}\*?)\)(?:_(-?\d{1,9}(?:/\d{1,9})?))?", re.ASCII)


class D6Typesetter(Typesetter):
    OWN_COLUMNS = frozenset({"stacks", "gauge_group", "hidden_group", "sin2_theta", "exotics", "I_ab_image"})

    def columns(self, names: Sequence[str]) -> list[str]:
        if "stacks" not in names:
            return list(names)
        return [x for x in names if not _COORDINATE.fullmatch(x) and not _SELDOM_PRINTED.fullmatch(x)]

    def heading(self, column: str) -> str | None:
        for pattern, symbol in _NUMBERED_SYMBOLS.items():
            if re.fullmatch(pattern, column):
                return re.sub(pattern, symbol, column)  # type: ignore[call-overload,no-any-return]
        return _SYMBOLS.get(column)

    def cell(self, column: str, value: Any) -> str | None:
        if not isinstance(value, str):
            return None
        return (
            _group(value) if column.endswith("_group") else _spectrum(value) if column == "exotics" else None
        )

    def figure(self, row: Mapping[str, Any]) -> Figure | None:
        if not isinstance(text := row.get("stacks"), str) or not _STACKS.fullmatch(text):
            return None
        stacks = json.loads(text)
        letters = [ascii_lowercase[i] if i < 26 else f"s_{{{i + 1}}}" for i in range(len(stacks))]
        sectors = {r"$n_{\mathrm{Sym}}$": "sym_{}", r"$n_{\mathrm{Anti}}$": "anti_{}"}
        for other in letters[1:26]:
            sectors |= {f"${other}$": "I_{}" + other, f"${other}'$": "I_{}" + other + "_image"}
        numbers = {name: x for name, x in row.items() if isinstance(x, Rational)}
        sectors = {title: x for title, x in sectors.items() if any(x.format(a) in numbers for a in letters)}
        table = [["stack", "$N$", r"$(n^1,l^1){\times}(n^2,l^2){\times}(n^3,l^3)$", *sectors]]
        shown = {"stacks", *filter(_COORDINATE.fullmatch, row)}
        for letter, (size, *wrapping) in zip(letters, stacks, strict=True):
            cycle = r"{\times}".join(f"({n},{l})" for n, l in zip(wrapping[::2], wrapping[1::2], strict=True))
            names = [column.format(letter) for column in sectors.values()]
            cells = [f"${numbers[name]}$" if name in numbers else "--" for name in names]
            table.append([f"${letter}$", f"${size}$", f"${cycle}$", *cells])
            shown.update(numbers.keys() & names)
        cut = 3 + sum(not column.startswith("I_") for column in sectors.values())
        group = self.cell("gauge_group", row.get("gauge_group")) or ""
        return Figure(shown | ({"gauge_group"} if group else set()), group, table, cut=cut)


def _group(text: str) -> str | None:
    """`U(1) x U(1)` is U(1)²."""
    factors = [(_FACTOR.fullmatch(name), len(list(run))) for name, run in groupby(text.split(" x "))]
    if not all(match for match, _ in factors):
        return None
    powers = (rf"\mathrm{{{x[1]}}}({x[2]})" + f"^{{{power}}}" * (power > 1) for x, power in factors if x)
    return "$" + r"\times".join(powers) + "$"


def _spectrum(text: str) -> str | None:
    """From a sum of terms such as `4 (3*,1)_-1/6`."""
    terms = []
    for match in map(_MULTIPLET.fullmatch, text.split(" + ")):
        if not match:
            return None
        sizes = re.sub(
            r"(\d+)(\*?)", lambda x: (r"\overline{%s}" if x[2] else "%s") % rf"\mathbf{{{x[1]}}}", match[2]
        )
        terms.append(rf"{match[1]}\,({sizes})" + (f"_{{{match[3]}}}" if match[3] else ""))
    return f"${'+'.join(terms)}$"
