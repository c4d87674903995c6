"""Deep Q-learning (Mnih et al., 2015) by Stable-Baselines3, on a landscape's Gymnasium environment."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from branewalk.agents.episodes.runners import EpisodeRunner, given_or
from branewalk.agents.episodes.setup import EpisodicTask
from branewalk.agents.episodes.source import CURVE_COLUMNS, CURVE_ROWS, add_to_curve
from branewalk.agents.settings import Settings
from branewalk.landscape.arrays import GridPoint, Integers
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.waiting import compiling
from branewalk.landscape.mdp.environment import LandscapeEnvironment
from branewalk.landscape.mdp.process import DecisionProcess

_WORK_A_STEP = 500_000  # roughly its nanoseconds, nearly all in torch
_DEFAULT_STEPS = 20_000  # about ten seconds
_WARM_UP_STEPS = 8_000  # over which ε falls, leaving most of the default steps to exploit
_MOST_ONE_HOT = 512  # inputs; more would make the network slow
_CELLS_KEPT = 2**23  # numbers in the replay buffer, which bounds its memory


class DqnRunner(EpisodeRunner):
    """ε falls from 1 to `epsilon` over the first steps. Rewards reach the network divided by the largest."""

    learns = True

    def __init__(self, task: EpisodicTask, settings: Settings, episodes: int = 0) -> None:
        super().__init__()
        if settings.exploration not in (None, "epsilon-greedy"):
            raise InputError(f"the agent dqn explores by epsilon-greedy, not {settings.exploration}")
        if (settings.workers or 1) > 1:
            raise InputError("the agent dqn runs on one worker")
        if not isinstance(task.world, DecisionProcess):
            raise InputError(f"the agent dqn needs a landscape; give {task.name} to Stable-Baselines3 itself")
        self.task, self._played = task, _Played(task, task.world, episodes)
        self._model = _library().DQN(
            "MlpPolicy",
            self._played,
            learning_rate=given_or(settings.learning_rate, 1e-3),
            gamma=task.discount,
            buffer_size=min(100_000, _CELLS_KEPT // self._played.width),
            learning_starts=200,
            batch_size=64,
            target_update_interval=200,
            seed=int(np.random.SeedSequence(settings.seed).generate_state(1)[0]),
            device="cpu",
        )
        self._model.set_logger(import_module("stable_baselines3.common.logger").Logger(None, []))
        warm_up = min(_WARM_UP_STEPS, (settings.steps or 2**60) / 2)
        self._model.exploration_schedule = lambda _: max(
            settings.epsilon, 1 - self._model.num_timesteps / warm_up
        )

    @property
    def effort(self) -> int:
        return _DEFAULT_STEPS * _WORK_A_STEP

    @property
    def curve(self) -> NDArray[np.float64]:
        return self._played.curve

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        before = self._played.steps
        with _one_thread():
            self._model.learn(
                min(steps, work // _WORK_A_STEP + 1),
                callback=lambda *_: not self.is_done(worker),
                log_interval=None,
                reset_num_timesteps=False,
            )
        spent = self._played.steps - before
        return spent, spent * _WORK_A_STEP

    def take_candidates(self, worker: int) -> tuple[Integers, Integers]:
        met, self._played.exits = self._played.exits, {}
        points = np.array(list(met), dtype=np.int64).reshape(-1, len(self.task.coordinates))
        return points, self._played.steps - np.array(list(met.values()), dtype=np.int64)

    def is_done(self, worker: int) -> bool:
        return self._played.is_over

    def learned(self) -> tuple[Integers, NDArray[np.float32]]:
        points = np.array(list(self._played.left), dtype=np.int64).reshape(-1, len(self.task.coordinates))
        tensor = self._model.policy.obs_to_tensor(self._played.encode(points))[0]
        return points, self._model.q_net(tensor).detach().numpy() * self._played.scale

    def start_from(self, weights: Mapping[str, NDArray[Any]]) -> None:
        if self.name in weights:
            raise InputError("dqn keeps its values in a network, so it cannot start from saved ones")


class _Played(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Scales what the network sees, and keeps the exits, the points left and the learning curve."""

    def __init__(self, task: EpisodicTask, process: DecisionProcess, episodes: int) -> None:
        self._inner = LandscapeEnvironment(process, task.start_drawer())
        super().__init__(self._inner)
        self.steps, self.is_over, self._last_episode = 0, False, episodes
        self.exits: dict[GridPoint, int] = {}
        """The step at which each was first met."""
        self._low, high = np.array(process.landscape.ranges, dtype=np.int64).T
        self._spans = high - self._low
        self._one_hot = sum(self._spans.tolist()) + len(high) <= _MOST_ONE_HOT
        self.width = self.encode(self._low[None]).shape[1]
        self.observation_space = gymnasium.spaces.Box(-1, 1, (self.width,), np.float32)
        self.scale = max(map(abs, task.rewards)) or 1.0
        self.left: dict[GridPoint | None, None] = {}
        self.curve = np.zeros((CURVE_ROWS, len(CURVE_COLUMNS)))
        self._room = min(100_000, _CELLS_KEPT // max(self.width, len(task.actions)))
        self._episodes, self._earned, self._age = 0, 0.0, 0

    def encode(self, points: Integers) -> NDArray[np.float32]:
        """An indicator for each value of each coordinate or, where those are many, the scaled coordinates."""
        if not self._one_hot:
            return np.asarray(2 * (points - self._low) / np.maximum(self._spans, 1) - 1, dtype=np.float32)
        ends = np.cumsum(self._spans + 1)
        encoded = np.zeros((len(points), ends[-1]), dtype=np.float32)
        np.put_along_axis(encoded, points - self._low + ends - self._spans - 1, 1, axis=1)
        return encoded

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        point, info = self._inner.reset(seed=seed, options=options)
        self._earned, self._age = 0.0, 0
        self._hand_over(point, info["kind"])
        return self.encode(point[None])[0], info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if len(self.left) < self._room:
            self.left[self._inner.point] = None
        point, reward, terminated, truncated, info = self._inner.step(action)
        self.steps += 1
        self._earned, self._age = self._earned + reward, self._age + 1
        self._hand_over(point, info["kind"])
        if terminated or truncated:
            add_to_curve.py_func(self.curve, self._episodes, self._earned, self._age, terminated)  # type: ignore[attr-defined]
            self._episodes += 1
            self.is_over |= self._episodes == self._last_episode
        return self.encode(point[None])[0], reward / self.scale, terminated, truncated, info

    def _hand_over(self, point: Integers, kind: str) -> None:
        if kind in ("exit", "undecided"):
            self.exits.setdefault(tuple(point.tolist()), self.steps)


@contextmanager
def _one_thread() -> Iterator[None]:
    """The network is so small that torch's threads only wait for each other."""
    torch = import_module("torch")
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def _library() -> Any:
    try:
        with compiling():  # The slow import is no part of a search's time.
            return import_module("stable_baselines3")
    except ImportError as error:
        raise InputError(
            "the agent dqn needs Stable-Baselines3. Run pip install '.[deep]' in branewalk's folder"
        ) from error
