"""A lower bound on the vacua still unfound, from how often independent seeds found the same ones."""

import math
from collections import Counter
from typing import NamedTuple

_Z = 1.96


class Unfound(NamedTuple):
    """About `unfound` vacua or more are missing, and `low` allows for chance at 95%. None if there is no bound."""

    found: int
    seeds: int
    proven: bool
    unfound: float | None = None
    low: float | None = None

    @property
    def high(self) -> float | None:
        """Vacua that the searches hardly ever reach leave no trace, so only a proof gives an upper end."""
        return 0 if self.proven else None if self.unfound is None else math.inf

    def __str__(self) -> str:
        if self.proven:
            return "None: a run proved its list complete within the ranges."
        if self.low is None:
            return "No lower bound: it takes two or more seeds that have found some of the same vacua."
        return (
            f"At least {math.floor(self.low):,}, judged by how the finds of {self.seeds:,} seeds overlap. This is only "
            "a lower bound, since vacua that these searches hardly ever reach leave no trace in it. "
            "`branewalk estimate` counts those too."
        )


def estimate_unfound(frequencies: Counter[int], seeds: int, proven: bool = False) -> Unfound:
    """The bias-corrected Chao2 estimator. `frequencies[k]` vacua were each found with exactly k of the seeds.

    With Q1 found once, Q2 found twice and m seeds, about (m − 1)/m · Q1 (Q1 − 1) / (2 (Q2 + 1)) are unfound.
    `low` takes that number to be log-normal, with the delta method's variance.
    """
    found, once, twice = frequencies.total(), frequencies[1], frequencies[2]
    if proven:
        return Unfound(found, seeds, True, 0, 0)
    if once == found:
        return Unfound(found, seeds, False)
    share = (seeds - 1) / seeds
    unfound = share * once * (once - 1) / (2 * (twice + 1))
    if not unfound:
        return Unfound(found, seeds, False, 0, 0)
    by_once, by_twice = share * (2 * once - 1) / (2 * (twice + 1)), unfound / (twice + 1)
    variance = unfound + by_once**2 * once + by_twice**2 * twice
    factor = math.exp(_Z * math.sqrt(math.log(1 + variance / unfound**2)))
    return Unfound(found, seeds, False, unfound, unfound / factor)
