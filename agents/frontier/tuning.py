"""How a frontier spends its work, set between rounds by what each way of spending it has brought."""

from typing import Any

import numpy as np

# The shares of the four kinds of episode while they earn alike. The values are trusted until they fall behind.
FIRST_SHARES = (0.8, 0.1, 0.05, 0.05)
_LEAST_SHARE = 0.03  # which lets a kind show that its luck has changed
_REWARDS_REMEMBERED = 300  # Fewer would be mostly noise.
_CHILDREN_REMEMBERED = 30  # for each move, likewise
# A move is tried at every expansion if it is half as fruitful as the moves that the kept children come from.
_FRUITFUL_ENOUGH, _LEAST_CHANCE = 0.5, 1 / 16
_HIGHEST_BAR = 0.8  # Candidates that are nearly sure to pass never wait.
_FADING = 0.7  # of the yield of earlier rounds, with each new one


def share_out_episodes(episodes: Any) -> None:
    """In proportion to the first shares times the squares of the recent yields."""
    earned, spent = episodes["earned"], episodes["spent"]
    if earned.sum() > _REWARDS_REMEMBERED:
        weights = FIRST_SHARES * np.square((earned + 1) / (1 + spent + spent.sum() / earned.sum()))
        episodes["shares"] = np.maximum(weights / weights.sum(), _LEAST_SHARE)
        earned /= 2
        spent /= 2


def thin_out_moves(moves: Any) -> None:
    """Moves whose children are seldom kept, such as those that always break a boundary, are tried less often."""
    kept, tried = moves["kept"], moves["tried"]
    if kept.sum() > _CHILDREN_REMEMBERED * len(moves):
        yields = (kept + 1) / (tried + tried.sum() / kept.sum())
        typical = np.average(yields, weights=kept)
        moves["chance"] = np.clip(yields / (_FRUITFUL_ENOUGH * typical), _LEAST_CHANCE, 1)
        kept /= 2
        tried /= 2


class CheckingBar:
    """A check is worth its work if it is as likely to bring an exit as that work is when spent on the search."""

    def __init__(self, work_a_check: int) -> None:
        self._work_a_check = work_a_check
        self._exits = self._work = 0.0

    def least_chance(self, work: int, checks: int, exits: int) -> float:
        """Given what the last round has spent and brought."""
        self._exits = _FADING * self._exits + exits
        self._work = _FADING * self._work + work + self._work_a_check * checks
        return min(self._exits * self._work_a_check / (self._work + 1), _HIGHEST_BAR)
