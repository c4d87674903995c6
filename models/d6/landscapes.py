"""The built-in landscapes of wrapping numbers."""

from collections.abc import Sequence

from branewalk.landscape.definition import Landscape
from branewalk.models.d6.builder import USUAL_HYPERCHARGE, d6_landscape


def standard_model(
    tilted: Sequence[int] = (0, 0, 1), max_wrapping: int = 5, families: int = 3, hidden: Sequence[int] = ()
) -> Landscape:
    return d6_landscape(
        (3, 2, 1, 1, 1),
        USUAL_HYPERCHARGE,
        hidden=hidden,
        tilted=tilted,
        max_wrapping=max_wrapping,
        families=families,
        name="standard-model",
    )


def pati_salam(
    tilted: Sequence[int] = (0, 0, 1), max_wrapping: int = 5, families: int = 3, hidden: Sequence[int] = ()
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
