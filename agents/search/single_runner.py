"""The schedule of a search that has just one method, such as episodes or a user's agent."""

from branewalk.agents.search.scheduling import DEFAULT_EFFORT
from branewalk.agents.shared.budget import Stop
from branewalk.agents.shared.runner import Runner
from branewalk.landscape.arrays import Integers


class SingleRunner:
    """With no budget, it spends `least_work`, and goes on until two thirds of all its work have found nothing."""

    exhausted = False

    def __init__(self, runner: Runner, least_work: int) -> None:
        self.runners, self._least_work, self._work_at_last_find = [runner], least_work, 0

    def next_runner(self) -> Runner:
        return self.runners[0]

    def spent(self, runner: Runner, work: int) -> None:
        runner.work += work

    def found(self, runner: Runner, exits: Integers) -> None:
        if len(exits):
            self._work_at_last_find = runner.work

    def enough(self) -> Stop | None:
        work = self.runners[0].work
        if work > DEFAULT_EFFORT:
            return "effort"
        return "stalled" if work > max(self._least_work, 3 * self._work_at_last_find) else None
