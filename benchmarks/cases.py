"""What is timed: each landscape at its usual size and a much larger one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cpsat_models

import branewalk

EXAMPLES = Path(__file__).parents[1] / "examples"


@dataclass(frozen=True)
class Case:
    """Contenders race to `wanted` classes, for `seconds` at most. The count only stops the clock."""

    source: str
    parameters: dict
    wanted: int
    seconds: float
    peer: Callable
    temperatures: tuple = (0.3, 0.45, 0.7, 1.1)
    peer_wanted: int | None = None
    """Where CP-SAT cannot reach them all, the count at which its clock stops."""

    def load(self):
        return branewalk.load(
            EXAMPLES / self.source if "." in self.source else self.source, **self.parameters
        )


def _branes(tadpole):
    return {"target": "any", "moduli": [1, 1, 1, 1], "tilted": [0, 0, 0], "tadpole": tadpole}


_BUNDLE_TEMPERATURES = (0.35, 0.42, 0.5)

CASES = {
    "pati-salam 5": Case("pati-salam", {}, 33, 3, cpsat_models.d6_stacks),
    "pati-salam 17": Case("pati-salam", {"max_wrapping": 17}, 33, 3, cpsat_models.d6_stacks),
    "standard-model 5": Case("standard-model", {}, 70, 10, cpsat_models.d6_stacks, peer_wanted=64),
    "standard-model 8": Case("standard-model", {"max_wrapping": 8}, 74, 10, cpsat_models.d6_stacks),
    "brane-numbers 4": Case("brane-numbers", _branes(4), 238, 2, cpsat_models.brane_numbers),
    "brane-numbers 8": Case("brane-numbers", _branes(8), 49_697, 4, cpsat_models.brane_numbers),
    "line-bundles 7862": Case("line-bundles", {"cicy": 7862}, 58, 5, cpsat_models.line_bundles),
    "line-bundles 5302": Case(
        "line-bundles", {"cicy": 5302}, 16_463, 15, cpsat_models.line_bundles, _BUNDLE_TEMPERATURES
    ),
    "chiral-u1 12": Case("chiral-u1.toml", {}, 4, 1, cpsat_models.chiral_u1),
    "chiral-u1 150": Case("chiral-u1.toml", {"qmax": 150}, 658, 2, cpsat_models.chiral_u1),
    "rigid-flux 10": Case("rigid-flux.toml", {}, 87, 1, cpsat_models.rigid_flux),
    "rigid-flux 150": Case("rigid-flux.toml", {"L": 150}, 18_604, 2, cpsat_models.rigid_flux),
    "atlas 3": Case("anomaly-free-atlas.toml", {}, 81, 2, cpsat_models.anomaly_free_atlas),
    "atlas 7": Case("anomaly-free-atlas.toml", {"qmax": 7}, 3901, 3, cpsat_models.anomaly_free_atlas),
}
