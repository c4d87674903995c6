"""Stability as a condition, and the columns that every table of line bundle models has."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
import orjson

from branewalk.landscape.arrays import row_bytes
from branewalk.landscape.exact.points import Points
from branewalk.models.bundles.certificates import UNIT, Array, Enclosure, PositiveCombination
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.bundles.stability import stability_on
from branewalk.models.rows import as_json

Cells: TypeAlias = tuple[str | None, str | None]


def topology_columns(points: Points) -> list[Any]:
    charges = points["k"]
    lists = (charges, points["twelve_index"] // 12, points["twice_anomaly"] // 2)
    return [*map(_json_rows, lists), abs(charges).max(axis=(1, 2))]


class StabilityJudge:
    """The verdict and the columns share one solution, since the exact check asks for them in turn."""

    def __init__(self, threefold: Threefold) -> None:
        self._threefold = threefold
        self._latest: dict[bytes, Cells] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return StabilityJudge, (self._threefold,)

    def are_stable(self, points: Points) -> Array:
        verdicts, self._latest = self._decide(points["k"])
        return verdicts

    def columns(self, points: Points) -> list[Sequence[str | None]]:
        """The Kähler point and its proof."""
        charges = points["k"]
        cells = list(map(self._latest.get, row_bytes(charges)))
        if missing := [i for i, known in enumerate(cells) if known is None]:
            found = self._decide(charges[missing])[1]
            for i, name in zip(missing, row_bytes(charges[missing]), strict=True):
                cells[i] = found.get(name, (None, None))
        return list(zip(*filter(None, cells), strict=True))

    def _decide(self, charges: Array) -> tuple[Array, dict[bytes, Cells]]:
        verdicts, cells = np.full(len(charges), None), dict[bytes, Cells]()
        for kind, models, fields in stability_on(self._threefold).prove(charges):
            verdicts[models] = kind is not PositiveCombination
            if kind is not PositiveCombination:
                texts = _enclosure_cells(*fields) if kind is Enclosure else _point_cells(*fields)
                cells.update(zip(row_bytes(charges[models]), texts, strict=True))
        cells.update(zip(row_bytes(charges[np.equal(verdicts, np.array(None))]), repeat((None, None))))
        return verdicts, cells


def _point_cells(points: Array) -> Iterator[Cells]:
    return zip(_json_rows(points), repeat('{"method":"exact"}'))


def _enclosure_cells(bundles: Array, centres: Array, edges: Array) -> Iterator[Cells]:
    """The radius says how far an entry of the true point can lie from the centre's."""
    radii = (abs(edges).sum(axis=1).max(axis=1) / UNIT).tolist()
    parts = zip(radii, _json_rows(bundles), _json_rows(edges), strict=True)
    proofs = (f'{{"method":"interval","radius":{r!r},"bundles":{b},"edges":{e}}}' for r, b, e in parts)
    return zip(_json_rows(centres / UNIT), proofs, strict=True)


def _json_rows(array: Array) -> list[str]:
    """`as_json` of each row, many times sooner."""
    rows, depth = np.ascontiguousarray(array), array.ndim - 1
    whole = orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY).decode()[1:-1]
    texts = whole.replace("]" * depth + ",", "]" * depth + "\n").splitlines()
    # Stores compare cells as text, and orjson spells the numbers that Python gives an exponent in another way.
    for row in np.nonzero(rows < 1e-4)[0] if rows.dtype.kind == "f" else ():
        texts[row] = as_json(rows[row].tolist())
    return texts
