"""From a store to the report's sections."""

from collections.abc import Iterator
from pathlib import Path

from branewalk.analyses.reports.report import Section, write_page
from branewalk.analyses.tables.destinations import check_writable, whole_file
from branewalk.campaigns.entries import Choice
from branewalk.campaigns.store import Store


def write_report(store: Store, path: Path, landscape: Choice) -> None:
    check_writable(path, (".html", ".htm"))
    entries = store.entries(landscape, replaced=True)
    overview = store.landscapes().loc[[entry.number for entry in entries]]

    def sections() -> Iterator[Section]:
        for entry, facts in zip(entries, overview.reset_index().to_dict("records"), strict=True):
            yield Section(
                facts=facts,
                about=entry.about,
                definition=store.definition(entry.number),
                runs=store.runs(entry.number),
                histories=store.histories(entry.number),
                pitfalls=store.pitfalls(entry.number),
                estimate=store.unfound(entry.number),
                vacua=store.table(entry.number),
                observables=entry.observables,
            )

    with whole_file(path) as file:
        write_page(f"branewalk report: {store.path.name}", overview, sections(), file)
