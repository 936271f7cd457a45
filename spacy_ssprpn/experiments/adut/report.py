"""Ablations as Markdown tables and a plot."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...errors import SettingError
from ...files import atomic_path
from .ablation import CONTROL, DEFAULTS, FREQUENCIES, Ablation, Row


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
        by_frequency = [
            [bucket, str(rows[CONTROL].by_frequency[bucket].gold)]
            + [
                f"{100 * rows[name].by_frequency[bucket].f1:.1f}"
                for name in (CONTROL, "predicate", DEFAULTS)
            ]
            for bucket in FREQUENCIES
        ]
        defaults = ", ".join(f"`{name}`" for name in ablation.defaults) or "none"
        sections += [
            f"### Base: {ablation.base}. Corpus: {ablation.corpus}",
            f"{ablation.sentences:,} sentences with a predicate, "
            f"{rows[CONTROL].counts.gold:,} arguments. Defaults: {defaults}.",
            _table(
                ["transformations", "P", "R", "F1", "gain", "95% interval", "variants", "time"],
                map(_cells, ablation.rows),
            ),
            _table(
                ["verb's count in training", "arguments", "F1, none", "`predicate`", "defaults"],
                by_frequency,
            ),
        ]
    return "\n\n".join(sections) + "\n"


def _cells(row: Row) -> list[str]:
    points, low, high = row.gain
    scores = row.counts.precision, row.counts.recall, row.counts.f1
    gain = ["", ""] if row.setting == CONTROL else [f"{points:+.2f}", f"{low:+.2f} to {high:+.2f}"]
    cost = [f"{row.variants:.2f}", f"{row.time:.2f}"]
    return [row.setting, *(f"{100 * score:.2f}" for score in scores), *gain, *cost]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def _plot(ablations: Sequence[Ablation], path: Path) -> None:
    """A panel for each base, with a gain and its interval for each setting and corpus."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise SettingError(
            'The plot needs matplotlib: pip install "spacy-ssprpn[train]"'
        ) from error

    bases = list(dict.fromkeys(ablation.base for ablation in ablations))
    figure = Figure(figsize=(2.5 + 4 * len(bases), 7), layout="constrained")
    panels = figure.subplots(1, len(bases), sharex=True, sharey=True, squeeze=False)[0]
    for base, panel in zip(bases, panels, strict=True):
        group = [ablation for ablation in ablations if ablation.base == base]
        for number, ablation in enumerate(group):
            rows = [row for row in ablation.rows if row.setting != CONTROL]
            places = [at + 0.3 * (number - (len(group) - 1) / 2) for at in range(len(rows))]
            points, lows, highs = zip(*(row.gain for row in rows), strict=True)
            panel.hlines(places, lows, highs, color=f"C{number}", linewidth=1)
            panel.plot(points, places, "osD^"[number % 4], markersize=4, label=ablation.corpus)
            panel.set_yticks(range(len(rows)), [row.setting for row in rows])
        panel.axvline(0, color="grey", linewidth=0.8)
        panel.grid(axis="y", alpha=0.2)
        panel.set(title=f"Base: {base}", xlabel="Gain in role F1, with 95% interval")
    panels[0].invert_yaxis()
    panels[0].legend()
    figure.savefig(path, format="png", dpi=110)
