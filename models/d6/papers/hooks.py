"""Gives a D6 landscape the layouts of this folder."""

from collections.abc import Sequence

from branewalk.landscape.definition import Landscape
from branewalk.models.d6.charges import Orientifold
from branewalk.models.d6.papers.conventions import D6Layout
from branewalk.models.d6.papers.failures import failure_texts
from branewalk.models.d6.papers.latex import D6Typesetter


def add_paper_layouts(landscape: Landscape, orientifold: Orientifold, sizes: Sequence[int] = ()) -> None:
    """`sizes` are those of the stacks that every model begins with."""
    landscape.presentation.typesetter = D6Typesetter()
    landscape.presentation.layout = D6Layout(landscape, orientifold, sizes)
    landscape.presentation.failures |= failure_texts(landscape, orientifold)
