"""Gives a line bundle landscape the layouts of this folder."""

from branewalk.landscape.definition import Landscape
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.bundles.papers.failures import failure_texts
from branewalk.models.bundles.papers.latex import BundleTypesetter
from branewalk.models.bundles.papers.matrices import BundleLayout


def add_paper_layouts(landscape: Landscape, threefold: Threefold, order: int) -> None:
    landscape.presentation.typesetter = BundleTypesetter()
    landscape.presentation.layout = BundleLayout(threefold)
    landscape.presentation.unordered.append("indices")
    landscape.presentation.failures |= failure_texts(threefold, order)
