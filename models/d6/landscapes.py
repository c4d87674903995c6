"""The built-in landscapes of wrapping numbers."""

from collections.abc import Sequence

from branewalk.landscape.definition import Landscape
from branewalk.models.d6.builder import d6_landscape
from branewalk.models.d6.model import USUAL_HYPERCHARGE, is_symplectic


def standard_model(
    tilted: Sequence[int] = (0, 0, 1),
    max_wrapping: int = 5,
    families: int = 3,
    hidden: Sequence[int] | str = (),
    weak: str = "U(2)",
) -> Landscape:
    return d6_landscape(
        (3, 1 if is_symplectic(weak) else 2, 1, 1, 1),
        USUAL_HYPERCHARGE,
        hidden=hidden,
        weak=weak,
        tilted=tilted,
        max_wrapping=max_wrapping,
        families=families,
        name="standard-model",
    )


def pati_salam(
    tilted: Sequence[int] = (0, 0, 1),
    max_wrapping: int = 5,
    families: int = 3,
    hidden: Sequence[int] | str = (),
) -> Landscape:
    return d6_landscape(
        (4, 2, 2),
        hidden=hidden,
        target="pati-salam",
        tilted=tilted,
        max_wrapping=max_wrapping,
        families=families,
        name="pati-salam",
    )
