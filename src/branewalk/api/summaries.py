"""What a search or an enumeration has found, in words."""

from html import escape

from branewalk.agents.search.finds import Outcome
from branewalk.api.describing import ranges_text
from branewalk.landscape.definition import Landscape

_NOTEBOOK_WIDTH = 160
_WHY = {
    "exhausted": "Every branch was searched",
    "steps": "The steps ran out",
    "seconds": "The time ran out",
    "stalled": "Nothing new turned up for a long while",
    "effort": "The default effort is spent; --seconds or --steps searches longer",
    "max_vacua": "The limit on vacua was reached; --max-vacua raises it",
    "interrupted": "Interrupted; what was found is kept",
    "error": "An error ended the search; what was found is kept",
}


def summary(landscape: Landscape, outcome: Outcome) -> str:
    count, open_cases = len(outcome.finds), len(outcome.undecided)
    vacua = (
        "1 vacuum, verified exactly" if count == 1 else f"{count:,} inequivalent vacua, each verified exactly"
    )
    lines = [
        f"{landscape.name}: {vacua if count else 'no vacua'} ({outcome.steps:,} steps, {outcome.seconds:.2f} s)."
    ]
    if objective := landscape.objective:
        order = f"{'least' if objective.sign > 0 else 'greatest'} {objective.name}"
        lines.append(
            f"They are proven to have the {order} within the ranges: {ranges_text(landscape)}."
            if outcome.complete and count
            else f"There is proven to be none within the ranges: {ranges_text(landscape)}."
            if outcome.complete
            else f"{_WHY[outcome.stop]}. Of those found these have the {order}; better ones may exist."
        )
    elif outcome.complete:
        lines.append(f"The list is proven complete within the ranges: {ranges_text(landscape)}.")
    else:
        lines.append(f"{_WHY[outcome.stop]}. The list is not proven to hold every vacuum.")
    if open_cases:
        lines.append(
            f"{open_cases:,} more are undecided, and not in the table; --undecided FILE writes them."
        )
    if outcome.unproven:
        lines.append(f"Neither proven nor refuted: {'; '.join(x.rstrip('.') for x in outcome.unproven)}.")
        if set(outcome.unproven) - set(landscape.assumptions):
            lines.append("If you have a proof, vouch for it: see [vouched] or landscape.vouch in the manual.")
    return "\n".join([*lines, *outcome.messages])


def notebook_view(landscape: Landscape, outcome: Outcome) -> str:
    """The summary and the first rows, as HTML."""
    from branewalk.analyses.tables.preview import preview

    parts = [f"<p>{'<br>'.join(map(escape, summary(landscape, outcome).splitlines()))}</p>"]
    if outcome.finds:
        parts.append(preview(landscape, outcome.finds, _NOTEBOOK_WIDTH).html())
        parts += [f"<p>{escape(note)}</p>" for note in landscape.notes]
    # These classes keep a notebook from reading dollar signs in a user's text as LaTeX.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
