"""Line bundle models in LaTeX: a matrix with one column for each bundle."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from branewalk.landscape.presentation import Figure, Typesetter

_SYMBOLS = {
    "bundles": "V",
    "indices": r"\mathrm{ind}(k_a)",
    "anomaly_class": "c_2(TX)-c_2(V)",
    "largest_charge": r"\max|k|",
    "kahler_point": "t",
    "n10": r"n_{\mathbf{10}}",
    "n10bar": r"n_{\overline{\mathbf{10}}}",
    "n5": r"n_{\mathbf{5}}",
    "n5bar": r"n_{\overline{\mathbf{5}}}",
}
_COORDINATE = re.compile(r"k_(\d+)_(\d+)", re.ASCII)
_SELDOM_PRINTED = ("largest_charge", "stability_certificate")
_BUNDLE = r"\[(0|-?[1-9]\d{0,8})(,(0|-?[1-9]\d{0,8}))*\]"
_BUNDLES = re.compile(rf"\[{_BUNDLE}(,{_BUNDLE}){{1,9}}\]", re.ASCII)


class BundleTypesetter(Typesetter):
    OWN_COLUMNS = frozenset({"bundles", "anomaly_class", "kahler_point", "n10bar"})

    def columns(self, names: Sequence[str]) -> list[str]:
        if "bundles" not in names:
            return list(names)
        return [name for name in names if not _COORDINATE.fullmatch(name) and name not in _SELDOM_PRINTED]

    def heading(self, column: str) -> str | None:
        charge = _COORDINATE.fullmatch(column)
        return f"k_{{{charge[1]}}}^{{{charge[2]}}}" if charge else _SYMBOLS.get(column)

    def figure(self, row: Mapping[str, Any]) -> Figure | None:
        if not isinstance(text := row.get("bundles"), str) or not _BUNDLES.fullmatch(text):
            return None
        bundles = json.loads(text)
        if len(set(map(len, bundles))) > 1:
            return None
        lines = " \\\\\n".join(" & ".join(map(str, charges)) for charges in zip(*bundles, strict=True))
        matrix = f"\\left(\\begin{{array}}{{{'r' * len(bundles)}}}\n{lines}\n\\end{{array}}\\right)"
        return Figure({"bundles", *filter(_COORDINATE.fullmatch, row)}, formula=f"V={matrix}")
