"""Turns the results of `adut ablate` into Markdown tables and a plot."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy_ssprpn.adut.ablation import CONTROL, DEFAULTS, FORMAT_VERSION, LONG_WORDS, Ablation, Row
from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.files import atomic_path
from spacy_ssprpn.scoring.bootstrap import Gain
from spacy_ssprpn.scoring.counts import Counts

_COLUMNS = (
    *("transformations", "P", "R", "F1", "gain (95% interval)", f"gain over {LONG_WORDS} words"),
    *("calibration error", "variants", "words", "time"),
)


def read_ablations(path: Path) -> list[Ablation]:
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["version"] not in range(1, FORMAT_VERSION + 1):
            raise ValueError(f"format {stored['version']} is unknown")
        return [Ablation(**a | {"rows": [*map(_row, a["rows"])]}) for a in stored["ablations"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: {error}; write it with `spacy-ssprpn adut ablate`") from error


def upgrade(row: dict[str, Any]) -> dict[str, Any]:
    """Give a row of format 1 the fields that it lacks."""
    return (
        dict.fromkeys(("words", "long_gain", "calibration_error")) | {"by_construction": {}} | row
    )


def _row(stored: dict[str, Any]) -> Row:
    stored = upgrade(stored)
    read: dict[str, Any] = {"counts": Counts(**stored["counts"])}
    for name in filter(stored.get, ("gain", "long_gain")):
        read[name] = Gain(*stored[name])
    for name in filter(stored.get, ("by_frequency", "by_construction")):
        read[name] = {key: Counts(**counts) for key, counts in stored[name].items()}
    return Row(**stored | read)


def write_report(path: Path, ablations: Sequence[Ablation]) -> None:
    """Write the tables to `path`, and the plot beside it as a PNG."""
    picture = path.with_suffix(".png")
    with atomic_path(path) as scratch, atomic_path(picture) as picture_scratch:
        text = f"{_tables(ablations)}\n![Gain by transformation]({picture.name})\n"
        scratch.write_text(text, encoding="utf-8")
        _plot(ablations, picture_scratch)


def _tables(ablations: Sequence[Ablation]) -> str:
    sections = []
    for ablation in ablations:
        rows = {row.setting: row for row in ablation.rows}
        compared = [rows[name] for name in (CONTROL, "predicate", DEFAULTS) if name in rows]
        defaults = ", ".join(f"`{name}`" for name in ablation.defaults) or "none"
        sections += [
            f"### Base: {ablation.base}. Corpus: {ablation.corpus}",
            f"{ablation.sentences:,} sentences with a predicate, "
            f"{rows[CONTROL].counts.gold:,} arguments. Defaults: {defaults}.",
            _table(_COLUMNS, map(_cells, ablation.rows)),
            _parts("verb's count in training", {r.setting: r.by_frequency for r in compared}),
            _parts("construction", {r.setting: r.by_construction for r in compared}),
        ]
    return "\n\n".join(sections) + "\n"


def _cells(row: Row) -> list[str]:
    scores = row.counts.precision, row.counts.recall, row.counts.f1
    gains = [
        "{:+.2f} ({:+.2f} to {:+.2f})".format(*gain) if gain and row.setting != CONTROL else ""
        for gain in (row.gain, row.long_gain)
    ]
    figures = (row.calibration_error, 3), (row.variants, 2), (row.words, 2), (row.time, 2)
    shown = ["" if value is None else f"{value:.{digits}f}" for value, digits in figures]
    return [row.setting, *(f"{100 * score:.2f}" for score in scores), *gains, *shown]


def _parts(title: str, settings: Mapping[str, Mapping[str, Counts]]) -> str:
    """Return a table of the F1 on each part of the corpus."""
    rows = (
        [part, str(counts.gold), *(f"{100 * each[part].f1:.1f}" for each in settings.values())]
        for part, counts in settings[CONTROL].items()
    )
    return _table([title, "arguments", *(f"F1, {name}" for name in settings)], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def _plot(ablations: Sequence[Ablation], path: Path) -> None:
    """Draw a panel for each base, with a gain and its interval for each setting and corpus."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise SettingError(
            'The plot needs matplotlib: pip install "spacy-ssprpn[train]"'
        ) from error

    bases = list(dict.fromkeys(ablation.base for ablation in ablations))
    figure = Figure(figsize=(2.5 + 4 * len(bases), 9), layout="constrained")
    panels = figure.subplots(1, len(bases), sharey=True, squeeze=False)[0]
    everywhere = (row.setting for ablation in ablations for row in ablation.rows)
    settings = [name for name in dict.fromkeys(everywhere) if name != CONTROL]
    panels[0].set_yticks(range(len(settings)), settings)
    for base, panel in zip(bases, panels, strict=True):
        group = [ablation for ablation in ablations if ablation.base == base]
        for number, ablation in enumerate(group):
            rows = [row for row in ablation.rows if row.setting != CONTROL]
            shift = 0.3 * (number - (len(group) - 1) / 2)
            places = [settings.index(row.setting) + shift for row in rows]
            points, lows, highs = zip(*(row.gain for row in rows), strict=True)
            panel.hlines(places, lows, highs, color=f"C{number}", linewidth=1)
            panel.plot(points, places, "osD^"[number % 4], markersize=4, label=ablation.corpus)
        panel.axvline(0, color="grey", linewidth=0.8)
        panel.grid(axis="y", alpha=0.2)
        panel.set(title=f"Base: {base}", xlabel="Gain in role F1, with 95% interval")
    panels[0].invert_yaxis()
    panels[0].legend()
    figure.savefig(path, format="png", dpi=110)
