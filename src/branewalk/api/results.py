"""What a search or an enumeration gives back."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.finds import Outcome
from branewalk.agents.shared.budget import Stop
from branewalk.api.summaries import notebook_view
from branewalk.landscape.definition import Landscape

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Result:
    landscape: Landscape
    outcome: Outcome

    @cached_property
    def vacua(self) -> "pd.DataFrame":
        """One row for each inequivalent exit. Every row has passed the exact check."""
        from branewalk.analyses.tables.vacua import vacua_table

        return vacua_table(self.landscape, self.outcome.finds)

    @cached_property
    def undecided(self) -> "pd.DataFrame":
        """The classes that met every formula, but that a function could neither accept nor reject."""
        from branewalk.analyses.tables.vacua import vacua_table

        return vacua_table(self.landscape, self.outcome.undecided)

    @property
    def complete(self) -> bool:
        """Whether `vacua` is proven to hold every exit within the ranges."""
        return self.outcome.complete

    @property
    def unproven(self) -> list[str]:
        """What forbids the word "complete" although every branch was searched."""
        return self.outcome.unproven

    @property
    def messages(self) -> list[str]:
        """For each observable that failed somewhere and left blank cells, what it raised."""
        return self.outcome.messages

    def unless_failed(self) -> "Result":
        """Raise the error that ended the search, if one did. Its attribute `result` has the finds."""
        if error := self.outcome.error:
            error.result = self  # type: ignore[attr-defined]
            raise error
        return self

    @property
    def stop(self) -> Stop:
        return self.outcome.stop

    @property
    def steps(self) -> int:
        return self.outcome.steps

    @property
    def seconds(self) -> float:
        return self.outcome.seconds

    @property
    def values(self) -> dict[str, NDArray[np.float32]]:
        """The learned value function, with which another search can start."""
        return self.outcome.weights

    def __repr__(self) -> str:
        state = "complete" if self.complete else "not proven complete"
        return f"<Result {self.landscape.name!r}: {len(self.outcome.finds):,} vacua, {state}>"

    def _repr_html_(self) -> str:
        return notebook_view(self.landscape, self.outcome)
