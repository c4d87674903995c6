"""How many vacua are still unfound, from how often independent seeds found the same ones."""

import math
from collections import Counter
from typing import NamedTuple

_Z = 1.96


class Estimate(NamedTuple):
    """`unfound` is a lower bound, with a 95% interval from `low` to `high`; None if there is no estimate."""

    found: int
    seeds: int
    proven: bool
    unfound: float | None = None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.proven:
            return "None: a run proved its list complete within the ranges."
        if self.unfound is None:
            return "No estimate: it takes two or more seeds that have found some of the same vacua."
        return (
            f"At least about {self.unfound:,.0f}, judged by how the finds of {self.seeds:,} seeds overlap "
            f"(95% interval of this bound: {self.low:,.0f} to {self.high:,.0f}). There may be far more, since "
            "vacua that these searches hardly ever reach leave no trace in it."
        )


def estimate_unfound(frequencies: Counter[int], seeds: int, proven: bool = False) -> Estimate:
    """The bias-corrected Chao2 estimator. `frequencies[k]` vacua were each found with exactly k of the seeds.

    With Q1 found once, Q2 found twice and m seeds, about (m − 1)/m · Q1 (Q1 − 1) / (2 (Q2 + 1)) are unfound.
    The interval takes that number to be log-normal, with the delta method's variance.
    """
    found, once, twice = frequencies.total(), frequencies[1], frequencies[2]
    if proven:
        return Estimate(found, seeds, True, 0, 0, 0)
    if once == found:
        return Estimate(found, seeds, False)
    share = (seeds - 1) / seeds
    unfound = share * once * (once - 1) / (2 * (twice + 1))
    if not unfound:
        # A vacuum that k seeds found could have been missed with a chance of about exp(-k).
        missed = sum(count * math.exp(-times) for times, count in frequencies.items())
        return Estimate(found, seeds, False, 0, 0, missed + _Z * math.sqrt(missed))
    by_once, by_twice = share * (2 * once - 1) / (2 * (twice + 1)), unfound / (twice + 1)
    variance = unfound + by_once**2 * once + by_twice**2 * twice
    factor = math.exp(_Z * math.sqrt(math.log(1 + variance / unfound**2)))
    return Estimate(found, seeds, False, unfound, unfound / factor, unfound * factor)
