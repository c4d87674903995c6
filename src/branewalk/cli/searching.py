"""`list`, `describe` and `search`."""

from pathlib import Path
from typing import Annotated

import typer

from branewalk.cli.options import (
    Assignments,
    Best,
    Columns,
    LandscapeName,
    Seconds,
    Sort,
    TablePath,
    UndecidedPath,
    Where,
    key_and_value,
    load_landscape,
    one_condition,
)

_LEARNING = "Each kind of move has its own default."


def list_names() -> None:
    """List the built-in landscapes and the agents."""
    from branewalk.api.listing import list_agents, list_landscapes

    for title, names in (("landscapes", list_landscapes()), ("agents", list_agents())):
        print(title, *(f"  {name:<16}{about}" for name, about in names.items()), sep="\n")


def describe(landscape: LandscapeName, assignments: Assignments = None) -> None:
    """Show a landscape's coordinates, conditions, parameters and size."""
    from branewalk.api.describing import describe

    print(describe(load_landscape(landscape, assignments)))


def search(
    landscape: LandscapeName,
    assignments: Assignments = None,
    agent: Annotated[
        str, typer.Option(metavar="NAME", help="See `branewalk list`, or give FILE.py:NAME.")
    ] = "sarsa",
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="A setting of `genetic` or of your own agent."),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(metavar="N", help="Stop after N proposed moves, over all workers.")
    ] = None,
    seconds: Seconds = None,
    seed: Annotated[
        int, typer.Option(metavar="K", help="The same seed, steps and workers give the same table.")
    ] = 0,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Threads; by default one for each core.")
    ] = None,
    best: Best = None,
    out: TablePath = None,
    where: Where = None,
    columns: Columns = None,
    sort: Sort = None,
    undecided: UndecidedPath = None,
    max_vacua: Annotated[
        int, typer.Option(metavar="N", help="Stop at N vacua, which bounds memory.")
    ] = 1_000_000,
    moves: Annotated[
        str,
        typer.Option(
            metavar="KIND", help="auto, stacking, frontier, walk, episodes, splitting, scanning or following."
        ),
    ] = "auto",
    exploration: Annotated[
        str | None, typer.Option(metavar="NAME", help="boltzmann, epsilon-greedy, greedy or optimistic.")
    ] = None,
    temperature: Annotated[
        float | None, typer.Option(help="Boltzmann's; tuned while running unless set.")
    ] = None,
    epsilon: Annotated[float, typer.Option(help="The share of random moves under epsilon-greedy.")] = 0.1,
    learning_rate: Annotated[float | None, typer.Option(help=_LEARNING)] = None,
    discount: Annotated[float | None, typer.Option(help=_LEARNING)] = None,
    exit_reward: Annotated[float | None, typer.Option(help=_LEARNING)] = None,
    pitfall_reward: Annotated[float | None, typer.Option(help=_LEARNING)] = None,
    step_reward: Annotated[float | None, typer.Option(help=_LEARNING)] = None,
    wall_reward: Annotated[float | None, typer.Option(help="For episodes only.")] = None,
    pitfall_ends: Annotated[
        bool | None,
        typer.Option("--pitfall-ends/--pitfall-passes", help="Whether a pitfall ends an episode."),
    ] = None,
    step_limit: Annotated[
        int | None, typer.Option(metavar="N", help="Cut an episode off after N steps.")
    ] = None,
    random_starts: Annotated[
        bool | None, typer.Option("--random-starts", help="Begin each episode at a random point.")
    ] = None,
    rate_decay: Annotated[
        float | None, typer.Option(metavar="N", help="In episodes, halve the learning rate after N visits.")
    ] = None,
    epsilon_decay: Annotated[
        float | None, typer.Option(metavar="N", help="Halve epsilon after N episodes.")
    ] = None,
    optimism: Annotated[
        float | None, typer.Option(help="In optimistic episodes, the value of an action that is still new.")
    ] = None,
    tries: Annotated[int | None, typer.Option(metavar="N", help="An action is new for N tries.")] = None,
    values: Annotated[Path | None, typer.Option(metavar="FILE", help="Start from saved values.")] = None,
    save_values: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the learned values (.npz).")
    ] = None,
) -> None:
    """Search for vacua. With no budget, stop once the list is proven complete or nothing new turns up."""
    given = dict(locals())
    from branewalk.agents.settings import Settings
    from branewalk.api.saved_values import check_values_options, load_values
    from branewalk.api.saved_values import save_values as save
    from branewalk.api.searching import search
    from branewalk.cli.running import Outputs, finish, progress_bar, with_its_finds

    settings = {name: given[name] for name in Settings.names() if name in given}
    settings["options"] = dict(key_and_value(each, "--option") for each in option or [])
    Settings(**settings)
    check_values_options(agent, values, save_values)
    learned = load_values(values) if values else None
    loaded = load_landscape(landscape, assignments)
    outputs = Outputs(out, undecided, one_condition(where), columns or None, sort)
    outputs.check(loaded)
    with progress_bar(loaded.name, steps, seconds) as on_progress:
        on_progress = outputs.trying_the_filter(loaded, on_progress)
        result = with_its_finds(lambda: search(loaded, values=learned, on_progress=on_progress, **settings))
    try:
        if save_values:
            save(result.values, save_values)
    finally:
        finish(result, outputs)
    if "episodes" in result.values:
        from branewalk.api.learning import solution_of

        print(f"\n{solution_of(result, Settings(**settings))}")
