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
