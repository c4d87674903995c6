"""The built-in landscapes. Each is a function of keyword parameters that returns a `Landscape`."""

BUILT_IN = {
    "standard-model": (
        "d6.landscapes:standard_model",
        "Five D6-brane stacks with the Standard Model's spectrum",
    ),
    "pati-salam": ("d6.landscapes:pati_salam", "Three D6-brane stacks with the Pati-Salam spectrum"),
    "brane-numbers": (
        "d6.brane_numbers:brane_numbers",
        "Numbers of D6-branes on each cycle, at fixed moduli",
    ),
    "line-bundles": ("bundles.landscapes:line_bundles", "Heterotic SU(5) models from five line bundles"),
    "gridworld": ("gridworlds.worlds:gridworld", "A maze: Ruehle's, one from a text file, or a random one"),
    "four-by-three": ("gridworlds.worlds:four_by_three", "Russell and Norvig's world with slippery moves"),
    "cliff": ("gridworlds.worlds:cliff", "Sutton and Barto's cliff walk"),
}
"""For each name: where its builder is within this package, and one line about it."""

PHYSICS_VERSIONS = {
    "standard-model": 1,
    "pati-salam": 1,
    "brane-numbers": 1,
    "line-bundles": 1,
    "gridworld": 1,
    "four-by-three": 1,
    "cliff": 1,
}
"""A store knows a built-in by its name, its parameters and this number, and not by its code or formulas.

Raise the number when a verdict changes at the same parameters. tests/models/test_physics_versions.py notices.
"""
