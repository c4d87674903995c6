"""Fail if modules import each other in a circle, also inside functions. Imports for type checking do not count."""

from graphlib import TopologicalSorter

import grimp

graph = grimp.build_graph("branewalk", exclude_type_checking_imports=True, cache_dir=None)
TopologicalSorter({name: graph.find_modules_directly_imported_by(name) for name in graph.modules}).prepare()
