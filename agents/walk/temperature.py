"""Finds the walk's temperature while it runs, by what each temperature earns for its work."""

_FIRST_TEMPERATURE = 0.4  # The best fixed ones of the benchmarks lie between 0.3 and 1.1.
_LIMITS = (0.05, 3.0)  # Below these the walk never climbs, and above them it is nearly random.
_WORK_A_TRIAL = 5_000_000  # some thousands of accepted moves
_FIRST_SPREAD, _LAST_SPREAD = (
    1.25,
    1.08,
)  # wide to find the best temperature soon, then narrow to stay near it


class TemperatureTuner:
    """Tries a little above and a little below a centre in turn, and moves the centre towards the better.

    Trials go low, high, high, low, so that earnings which merely fade with time favour neither.
    """

    def __init__(self) -> None:
        self._centre = _FIRST_TEMPERATURE
        self._spread = _FIRST_SPREAD
        self._rates: list[float] = []
        self._earned = 0.0
        self._work = 0

    @property
    def temperature(self) -> float:
        return self._centre * self._spread if len(self._rates) in (1, 2) else self._centre / self._spread

    def observe(self, earned: float, work: int) -> bool:
        """Take the running totals; say whether a new trial begins."""
        if work - self._work < _WORK_A_TRIAL:
            return False
        self._rates.append((earned - self._earned) / (work - self._work))
        self._earned, self._work = earned, work
        if len(self._rates) == 4:
            total = sum(self._rates)
            # With nothing earned at all the walk is stuck, and warmth frees it.
            advantage = 2 * (self._rates[1] + self._rates[2]) / total - 1 if total else 0.3
            self._centre = min(max(self._centre * self._spread**advantage, _LIMITS[0]), _LIMITS[1])
            self._spread = max(_LAST_SPREAD, self._spread**0.9)
            self._rates.clear()
        return True
