"""The typesetters of the built-in models, for a table that comes without its landscape."""

from collections.abc import Collection

from branewalk.landscape.presentation import Typesetter
from branewalk.models.bundles.papers.latex import BundleTypesetter
from branewalk.models.d6.papers.latex import D6Typesetter


def typesetters_for(columns: Collection[str]) -> list[Typesetter]:
    """Those whose model has one of these columns, and is unlikely to share it with a user's landscape."""
    return [kind() for kind in (D6Typesetter, BundleTypesetter) if not kind.OWN_COLUMNS.isdisjoint(columns)]
