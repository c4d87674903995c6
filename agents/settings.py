"""What a user can set about a search, checked before it starts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from branewalk.agents.base import AGENTS, ASKS, AgentKind
from branewalk.landscape.errors import InputError, unknown, whole_number
from branewalk.landscape.objective import DEFAULT_BEST

MOVES = ("auto", "walk", "stacking", "frontier", "episodes", "splitting", "scanning", "following")
EXPLORATIONS = ("boltzmann", "epsilon-greedy", "greedy", "optimistic")
MAX_WORKERS, MAX_BEST = 1024, 1_000_000
_FOR_EPISODES_ONLY = (
    *("wall_reward", "pitfall_ends", "step_limit", "random_starts"),
    *("rate_decay", "epsilon_decay", "optimism", "tries"),
)


@dataclass(frozen=True)
class Settings:
    """A setting left at None takes the default of the move source that runs. docs/searching.md explains each."""

    agent: str = "sarsa"
    """A built-in's name, or `file.py:Name`."""
    steps: int | None = None
    seconds: float | None = None
    seed: int = 0
    workers: int | None = None
    max_vacua: int = 1_000_000
    best: int | None = None
    """How many exits a landscape with an objective keeps."""
    moves: str = "auto"
    learning_rate: float | None = None
    discount: float | None = None
    exploration: str | None = None
    temperature: float | None = None
    epsilon: float = 0.1
    exit_reward: float | None = None
    pitfall_reward: float | None = None
    step_reward: float | None = None
    wall_reward: float | None = None
    pitfall_ends: bool | None = None
    step_limit: int | None = None
    random_starts: bool | None = None
    rate_decay: float | None = None
    epsilon_decay: float | None = None
    optimism: float | None = None
    tries: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The keywords of an `Agent`'s own."""

    def __post_init__(self) -> None:
        if self.agent not in list(AGENTS) and ":" not in str(self.agent):
            raise InputError(f"{unknown('agent', self.agent, AGENTS)} Or give your own as FILE.py:NAME.")
        for what, choices in (("moves", MOVES), ("exploration", EXPLORATIONS)):
            value = getattr(self, what)
            if value not in list(choices) and (what, value) != ("exploration", None):
                raise unknown(what, value, choices)
        for name in () if self.is_asking else self.options:
            raise unknown("setting", name, self.names())
        for what, least, most in (
            ("steps", 1, 2**60),
            ("seed", 0, None),
            ("workers", 1, MAX_WORKERS),
            ("max_vacua", 1, None),
            ("best", 1, MAX_BEST),
            ("step_limit", 1, 2**60),
            ("tries", 1, 10**6),
        ):
            if getattr(self, what) is not None or what in ("seed", "max_vacua"):
                whole_number(getattr(self, what), what, least, most)
        for what in ("learning_rate", "discount", "epsilon"):
            self._check_real(what, "from 0 to 1", lambda x: 0 <= x <= 1)
        for what in ("seconds", "temperature"):
            self._check_real(what, "above 0", lambda x: 0 < x < math.inf)
        for what in ("exit_reward", "pitfall_reward", "step_reward", "wall_reward", "optimism"):
            self._check_real(what, "that is finite", math.isfinite)
        for what in ("rate_decay", "epsilon_decay"):
            self._check_real(what, "from 0 up", lambda x: 0 <= x < math.inf)
        for what in ("pitfall_ends", "random_starts"):
            if not isinstance(getattr(self, what), bool | None):
                raise InputError(f"{what} must be true or false, not {getattr(self, what)!r}")

    @classmethod
    def names(cls) -> list[str]:
        return [name for name in cls.__dataclass_fields__ if name != "options"]

    @classmethod
    def from_options(cls, options: Mapping[str, Any] | None = None, **given: Any) -> "Settings":
        """Keywords that are no fields belong to the agent."""
        own = {name: given.pop(name) for name in list(given) if name not in cls.names()}
        return cls(**given, options={**(options or {}), **own})

    @property
    def list_length(self) -> int:
        return min(self.best or DEFAULT_BEST, self.max_vacua)

    @property
    def kind(self) -> AgentKind:
        return AGENTS.get(self.agent, ASKS)

    @property
    def is_asking(self) -> bool:
        """Whether the agent is an `Agent`, which asks for points."""
        return self.kind is ASKS or self.kind.source is not None

    def resolved(self, has_episodes: bool) -> "Settings":
        """With `moves` and `workers` as this agent means them, on a landscape that may state episodes."""
        kind, moves = self.kind, self.moves
        if moves == "auto" and has_episodes and "episodes" in kind.moves:
            moves = "episodes"
        elif moves == "auto":
            moves = kind.moves[0]
        if moves not in kind.moves:
            usable = " or ".join(kind.moves)
            raise InputError(f"the agent {self.agent} cannot move by {moves}; set moves to {usable}")
        for name in kind.refuses:
            if getattr(self, name) is not None:
                raise InputError(f"the agent {self.agent} has no {name}")
        for name in () if moves == "episodes" or self.is_asking else _FOR_EPISODES_ONLY:
            if getattr(self, name) is not None:
                raise InputError(f"{name} is a setting of episodes, so set moves to episodes or leave it out")
        return replace(self, moves=moves, workers=self.workers or (1 if kind.one_worker else None))

    def _check_real(self, what: str, wanted: str, holds: Any) -> None:
        value = getattr(self, what)
        if value is not None and (
            isinstance(value, bool) or not isinstance(value, (int, float)) or not holds(value)
        ):
            raise InputError(f"{what} must be a number {wanted}, not {value!r}")
