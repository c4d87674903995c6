"""The exact spectrum of a model before the quotient, as conditions, as columns and as text.

n10 = Σ h¹(k_a)        n5bar = Σ h¹(k_a + k_b)
n10bar = Σ h²(k_a)     n5 = Σ h²(k_a + k_b)        over a < b
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact.points import Point, Points
from branewalk.models.bundles.certificates import Array
from branewalk.models.bundles.cohomology.dimensions import Charges, Cohomologies, cohomologies_on, weakest
from branewalk.models.bundles.conditions import PAIRS, PROOFS, RANK
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.rows import as_json

TARGETS = ("index", "no-anti-families", "higgs")
COLUMNS = ("n10", "n10bar", "n5bar", "n5", "spectrum_status")

_QUICK_SIDE = 200  # a larger matrix waits until the model's other bundles have failed to settle the verdict


def add_spectrum(
    landscape: Landscape, threefold: Threefold, target: str, as_columns: bool, max_matrix: int
) -> None:
    spectrum = _Spectrum(threefold, max_matrix)
    landscape.display = spectrum.text
    if target == "index" and not as_columns:
        landscape.notes.append(
            "Not checked: cohomology, so a model may have anti-families and no Higgs. See the parameter target."
        )
        return
    # Each target asks for one more condition than the one before it.
    for name, function in [("no_10bar", spectrum.lack_10bar), ("has_5", spectrum.have_5)][
        : TARGETS.index(target)
    ]:
        landscape.target(name, function, batched=True)
        landscape.vouch(name, PROOFS)
    landscape.observables(COLUMNS, spectrum.columns, batched=True)
    landscape.headline = ["bundles", *COLUMNS]
    landscape.notes.append("The spectrum is that of generic equations, before the quotient.")


@dataclass(frozen=True)
class _Spectrum:
    threefold: Threefold
    max_matrix: int

    @property
    def _cohomologies(self) -> Cohomologies:
        return cohomologies_on(self.threefold, self.max_matrix)

    def lack_10bar(self, points: Points) -> list[bool | None]:
        return [None if found is None else not found for found in self._have_h2(points["k"])]

    def have_5(self, points: Points) -> list[bool | None]:
        return list(self._have_h2(_pair_sums(points["k"])))

    def _have_h2(self, charges: Array) -> Iterator[bool | None]:
        """For each model, whether h² of one of these bundles is not zero."""
        cohomology = self._cohomologies.of
        for bundles in _as_tuples(charges):
            verdict: bool | None = False
            large = []
            for k in bundles:
                if (h := cohomology(k, _QUICK_SIDE).h) is None:
                    large.append(k)
                elif h[2]:
                    verdict = True
                    break
            for k in large:
                if not verdict:
                    h = cohomology(k).h
                    verdict = None if h is None else bool(h[2]) or verdict
            yield verdict

    def columns(self, points: Points) -> list[Sequence[Any]]:
        charges = points["k"]
        models = _as_tuples(np.hstack([charges, _pair_sums(charges)]))
        return list(zip(*map(self._cells, models), strict=True))

    def _cells(self, bundles: Iterable[Charges]) -> tuple[Any, ...]:
        """The `COLUMNS`, from the five bundles and their ten sums. A total with an undecided part is None."""
        dimensions, statuses = zip(*map(self._cohomologies.of, bundles), strict=True)
        totals = [
            None if None in part else sum(h[i] for h in part)
            for part in (dimensions[:RANK], dimensions[RANK:])
            for i in (1, 2)
        ]
        return *totals, weakest(set(statuses))

    def text(self, point: Point) -> str:
        charges = np.array([point["k"]])
        (bundles,) = _as_tuples(np.hstack([charges, _pair_sums(charges)]))
        names = [*(f"k_{a}" for a in range(RANK)), *(f"k_{a} + k_{b}" for a, b in PAIRS)]
        table = [["bundle", "charges", "h0", "h1", "h2", "h3", "status"]]
        for name, k in zip(names, bundles, strict=True):
            h, status = self._cohomologies.of(k)
            table.append([name, as_json(k), *map(str, h or "????"), status])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        *totals, status = self._cells(bundles)
        counts = (f"{name} = {'?' if n is None else n}" for name, n in zip(COLUMNS, totals, strict=False))
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
        return "\n".join([*lines, f"Spectrum before the quotient: {', '.join(counts)} ({status})"])


def _pair_sums(charges: Array) -> Array:
    return np.asarray(charges[:, PAIRS].sum(axis=2))


def _as_tuples(charges: Array) -> Iterator[list[Charges]]:
    return (list(map(tuple, bundles)) for bundles in charges.tolist())
