"""Draw the paper's Figures 2 and 3."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from spacy_ssprpn.files import atomic_path

from .tables import AGREEMENT_PLOT, CUT, FEW_SHOT_PLOT, Runs, cut_baseline, few_shot_series


def write_plots(runs: Runs, folder: Path) -> None:
    _save(agreement_figure(runs), folder / AGREEMENT_PLOT)
    if few_shot_series(runs):
        _save(few_shot_figure(runs), folder / FEW_SHOT_PLOT)


def agreement_figure(runs: Runs) -> Figure:
    figure = Figure(figsize=(10, 3), layout="constrained")
    measures = {"f1": "sentence F1", "length": "mean length", "depth": "mean depth"}
    for axes, (key, title) in zip(figure.subplots(1, 3), measures.items(), strict=True):
        for name, run in runs.items():
            kept = {k: row for k, row in enumerate(run["agreement"]["by_teachers"], 1) if row}
            (line,) = axes.plot(list(kept), [r[key] for r in kept.values()], "o-", label=name)
            if key == "f1":
                values = [row["baseline"] for row in kept.values()]
                axes.plot(
                    list(kept), values, "--", color=line.get_color(), label=f"{name}: baseline"
                )
        axes.set(title=title, xlabel="teachers with the same tree, at least")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.axes[0].legend()
    return figure


def few_shot_figure(runs: Runs) -> Figure:
    """Draw F1 on the last test corpus by the number of gold trees."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, protocol in zip(figure.subplots(1, 2), ("unlabelled", "labelled"), strict=True):
        for system, sizes in few_shot_series(runs).items():
            corpus = list(next(iter(sizes.values())))[-1]
            values = np.array([scores[corpus][protocol] for scores in sizes.values()])
            spread = values.std(1, ddof=1) if values.shape[1] > 1 else None
            axes.errorbar(list(sizes), values.mean(1), spread, marker="o", capsize=3, label=system)
            axes.set(title=f"{protocol} F1, {corpus}", xlabel="gold trees")
    unlabelled = figure.axes[0]
    unlabelled.axhline(cut_baseline(runs)[corpus], color="grey", linestyle="--", label=CUT)
    figure.legend(*unlabelled.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _save(figure: Figure, path: Path) -> None:
    # Without the date and with a fixed salt, the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}), atomic_path(path) as scratch:
        figure.savefig(scratch, format="svg", metadata={"Date": None})
