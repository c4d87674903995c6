"""Finds the walk's temperature while it runs, by what each temperature earns for its work."""

_FIRST_TEMPERATURE = 0.4
_LIMITS = (0.05, 3.0)
_WORK_A_TRIAL = 5_000_000


class TemperatureTuner:
    """Tries a little above and a little below a centre in turn, and moves the centre towards the better.

    Trials go low, high, high, low, so that earnings which merely fade with time favour neither.
    """

    def __init__(self) -> None:
        self._centre = _FIRST_TEMPERATURE
        self._spread = 1.25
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
            self._spread = max(1.08, self._spread**0.9)
            self._rates.clear()
        return True
