"""Defines the `search` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import SettingError
from ..output.formats import TABLE_FILES, format_for
from ..structures.collector import collector_paused
from ._options import Device, GivenFormat, Lang, Model, Output, Overwrite, TextColumn

app = typer.Typer()


def _repeatable(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Events")


@app.command()
def search(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="What `annotate` reads. None, or -, reads standard input."),
    ] = None,
    tree: Annotated[
        str | None, typer.Option(help="A Tregex pattern, such as 'NP < PP'.", metavar="PATTERN")
    ] = None,
    roleset: Annotated[list[str] | None, _repeatable("Such as buy.01.", "SENSE")] = None,
    lemma: Annotated[list[str] | None, _repeatable("Such as buy.", "WORD")] = None,
    verb_class: Annotated[
        list[str] | None, _repeatable("A VerbNet class, such as get-13.5.1.", "CLASS")
    ] = None,
    role: Annotated[
        list[str] | None, _repeatable("Words in a role, as in buyer=Acme.", "ROLE=WORDS")
    ] = None,
    entity: Annotated[
        list[str] | None, _repeatable("A role's entity type, as in ARG0=ORG.", "ROLE=TYPE")
    ] = None,
    factual: Annotated[
        bool,
        typer.Option(
            "--factual",
            help="Only what is said to happen or have happened.",
            rich_help_panel="Events",
        ),
    ] = False,
    count: Annotated[
        bool, typer.Option("--count", help="Count the matches by their text or roleset.")
    ] = False,
    input_format: GivenFormat = None,
    text_column: TextColumn = None,
    output: Output = None,
    model: Model = None,
    lang: Lang = None,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """List the phrases that match a tree pattern, or the events that fit a description."""
    by_event = factual or any((roleset, lemma, verb_class, role, entity))
    if by_event == (tree is not None):
        raise SettingError("give either --tree, or options for events such as --lemma")
    words, entities = _pairs("--role", role), _pairs("--entity", entity)
    kind = format_for(output, TABLE_FILES, "tsv")
    # Imports create only long-lived objects, so garbage collection would just slow them down.
    with collector_paused():
        from ..output.destination import checked_output, write_chunks
        from ..output.sheets import table_writer
        from ..pipeline.inputs.sources import STANDARD_STREAM, Inputs
        from .runs.annotation import Analyser, Analysing
        from .runs.queries import EventQuery, TreeQuery
        from .runs.search import Search

        analyser = Analyser(Analysing(model, device, trees_only=not by_event, lang=lang))

    if by_event and analyser.settings.is_foreign:
        raise SettingError("events are found in English only; search other languages with --tree")

    events = EventQuery(roleset or (), lemma or (), verb_class or (), words, entities, factual)
    query = events if tree is None else TreeQuery(tree)
    sources = files or [Path(STANDARD_STREAM)]
    inputs = Inputs(sources, input_format and input_format.value, text_column)
    inputs.check()
    output = checked_output(output, sources, overwrite)
    found = Search(query, inputs, analyser)
    if count:
        chunks = table_writer(kind, ("count", query.counted_by)).write(found.count_rows())
    else:
        chunks = table_writer(kind, query.table.header, inputs.preview.columns).write(found.rows())
    if write_chunks(chunks, output):
        typer.echo(found.summary(), err=True)


def _pairs(option: str, values: list[str] | None) -> list[tuple[str, str]]:
    pairs = [value.partition("=") for value in values or ()]
    for role, equals, _ in pairs:
        if not (role and equals):
            raise SettingError(f"{option} takes a role, = and a value, as in {option} ARG0=…")
    return [(role.strip(), value.strip()) for role, _, value in pairs]
