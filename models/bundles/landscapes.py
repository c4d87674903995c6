"""Heterotic SU(5) models from five line bundles (Anderson, Constantin, Gray, Lukas, Palti, arXiv:1307.4787)."""

import json
from collections.abc import Sequence
from functools import partial

from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, unknown, whole_number
from branewalk.landscape.moves import Transfer
from branewalk.models.bundles.cohomology.dimensions import MAX_MATRIX, checked_limit
from branewalk.models.bundles.columns import StabilityJudge, topology_columns
from branewalk.models.bundles.conditions import RANK, add_conditions
from branewalk.models.bundles.configurations import CICYS, Configuration, FilePath, choose_threefold
from branewalk.models.bundles.equivariance import RowAction, add_block_test
from branewalk.models.bundles.favourable import doubt_about
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.bundles.papers.hooks import add_paper_layouts
from branewalk.models.bundles.spectrum import TARGETS, add_spectrum
from branewalk.models.rows import as_json

MAX_CHARGE = 100
MAX_ORDER = 1000
_LONGEST_NAME = 80


def line_bundles(
    *,
    cicy: int | None = None,
    cicy_list: FilePath | None = None,
    configuration: Configuration | None = None,
    name: str | None = None,
    order: int = 4,
    max_charge: int = 8,
    target: str = "index",
    spectrum: bool = False,
    equivariant: bool = False,
    row_permutations: Sequence[Sequence[int]] = (),
    assume_favourable: bool = False,
    max_matrix: int = MAX_MATRIX,
) -> Landscape:
    """Sums of five line bundles that give three families after division by a group of this `order`.

    Name the threefold by its number `cicy` (7862 if none is given) or by its `configuration`. The `target` is
    "index", "no-anti-families" or "higgs". With "index", `spectrum` adds the columns that the others have.
    """
    cicy, rows = choose_threefold(cicy, configuration, cicy_list)
    threefold, name = Threefold(rows), _checked_name(name)
    order = whole_number(order, "order", 1, MAX_ORDER)
    max_charge = whole_number(max_charge, "max_charge", 1, MAX_CHARGE)
    if target not in TARGETS:
        raise unknown("target", str(target), TARGETS)
    flags = {"spectrum": spectrum, "equivariant": equivariant, "assume_favourable": assume_favourable}
    for flag, value in flags.items():
        if not isinstance(value, bool):
            raise InputError(f"{flag} must be true or false, not {value!r}")
    action = RowAction(threefold, row_permutations, order)
    if action.generators and not equivariant:
        raise InputError("row_permutations serves only the block test; add equivariant=true")
    called = name or (f"CICY {cicy}" if cicy else "the threefold")
    assumptions = _check_threefold(threefold, called, order, assume_favourable)

    # A parameter at its default is left out, so that adding one does not change which landscape is meant.
    parameters = {
        "name": name,
        "cicy": cicy,
        "configuration": cicy not in CICYS and list(map(list, rows)),
        "order": order,
        "max_charge": max_charge,
        "target": target != "index" and target,
        "spectrum": spectrum and target == "index",
        "equivariant": equivariant,
        "row_permutations": action.generators,
        "assume_favourable": assume_favourable,
        "max_matrix": checked_limit(max_matrix) != MAX_MATRIX and int(max_matrix),
    }
    landscape = Landscape(
        "line-bundles",
        {key: value for key, value in parameters.items() if value},
        f"Heterotic SU(5) models from five line bundles on {called} {as_json(rows)}",
    )
    landscape.assumptions += assumptions
    _add_grid(landscape, threefold.h, max_charge, action.symmetries())
    judge = StabilityJudge(threefold)
    add_conditions(landscape, threefold, order, judge.are_stable)
    landscape.observables(
        ["bundles", "indices", "anomaly_class", "largest_charge"], topology_columns, batched=True
    )
    landscape.observables(["kahler_point", "stability_certificate"], judge.columns, batched=True)
    if equivariant:
        add_block_test(landscape, action, order)
    else:
        landscape.notes.append("Not checked: whether the bundles are equivariant.")
    add_spectrum(landscape, threefold, target, spectrum, int(max_matrix))
    landscape.readers["bundles"] = partial(_read_bundles, threefold.h)
    landscape.notes.append(f"Assumed: a group of order {order} acts freely on the threefold.")
    add_paper_layouts(landscape, threefold, order)
    landscape.presentation.unlabelled += ["configuration"] * bool(cicy or name)
    return landscape


def _checked_name(name: object) -> str | None:
    if name is None:
        return None
    # On the command line, a name such as 7487 arrives as a number.
    text = str(name).strip() if isinstance(name, (str, int)) else ""
    if not (text and text.isprintable() and len(text) <= _LONGEST_NAME):
        raise InputError(f"name must be one line of 1 to {_LONGEST_NAME} characters, not {name!r}")
    return text


def _check_threefold(threefold: Threefold, called: str, order: int, assume_favourable: bool) -> list[str]:
    """Refuse a threefold on which the conditions would mislead, or else say what is assumed of it."""
    half = threefold.euler // 2
    doubt = doubt_about(threefold)
    if doubt and not assume_favourable:
        raise InputError(
            f"{called} is refused, since {doubt}. A search in these rows could miss models, and the anomaly "
            "test could pass wrong ones. assume_favourable=true goes on regardless, and never says complete."
        )
    if half % order:
        allowed = ", ".join(str(n) for n in range(1, abs(half) + 1) if half % n == 0)
        raise InputError(
            f"no group of order {order} acts freely on {called}: the order must divide half its Euler number, "
            f"which is {threefold.euler}. That leaves the orders {allowed}."
        )
    but = f", though {doubt}, so rows may be wrong or missing" if doubt else ""
    return [f"The threefold is taken to be favourable with the Kähler cone t > 0{but}."] * assume_favourable


def _add_grid(landscape: Landscape, h: int, max_charge: int, symmetries: list[tuple[int, ...]]) -> None:
    k = landscape.coordinate("k", -max_charge, max_charge, (RANK, h))
    for bundle in k:
        landscape.block(bundle)
    landscape.interchangeable(k)
    for images in symmetries:
        moved = {bundle[r]: bundle[s] for bundle in k for r, s in enumerate(images) if r != s}
        landscape.symmetry(f"rows {list(images)}", moved)
    landscape.move(*map(Transfer, k.T))
    landscape.start_at([0] * k.size)


def _read_bundles(h: int, text: str) -> list[int]:
    try:
        bundles = json.loads(text)
    except ValueError:
        bundles = None
    if not (
        isinstance(bundles, list)
        and len(bundles) == RANK
        and all(isinstance(bundle, list) and len(bundle) == h for bundle in bundles)
    ):
        raise InputError(f"bundles must be a JSON list of {RANK} lists of {h} charges, not {text!r}")
    return [whole_number(x, "a charge in bundles") for bundle in bundles for x in bundle]
