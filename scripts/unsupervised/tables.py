"""Write the report as Markdown, from what `RunScorer.measure` returned for each preset."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

Runs = Mapping[str, dict[str, Any]]
CUT = "branching, cut at punctuation"
AGREEMENT_PLOT = "unsupervised-agreement.svg"
FEW_SHOT_PLOT = "unsupervised-few-shot.svg"


def markdown(runs: Runs) -> str:
    parts = [
        "## Table 1: unlabelled sentence F1",
        "Mean (standard deviation) over a group's teachers or the student's seeds.",
        _scores(runs),
        "## Table 2 and Figure 2: what the votes keep",
        "On the sentences of the text that have a gold tree. F1 is against n-ary gold.",
        _table(["run", "trees", "sentences", "mean length", "mean depth", CUT, "F1"], _kept(runs)),
        f"![F1, length and depth by the number of teachers that agree]({AGREEMENT_PLOT})",
        "## Table 3: the student against its teachers, by sentence length",
        "F1 on dev, and the share of sentences where it is above, and below, a teacher's.",
        _table(["run", "words", "sentences", CUT, "student", "better", "worse"], _lengths(runs)),
    ]
    if few_shot_series(runs):
        parts += [
            "## Figure 3: a few gold trees",
            "Unlabelled sentence F1 against n-ary gold, and labelled F1 as EVALB counts it.",
            _few_shot(runs),
            f"![Unlabelled and labelled F1 by the number of gold trees]({FEW_SHOT_PLOT})",
        ]
    return "\n\n".join(parts) + "\n"


def few_shot_series(runs: Runs) -> dict[str, dict[int, Any]]:
    """Return the scores by system and number of trees."""
    series: dict[str, dict[int, Any]] = {}
    for name, run in runs.items():
        for row in run["few_shot"]:
            series.setdefault(f"{name}: {row['system']}", {})[row["trees"]] = row["scores"]
    return series


def cut_baseline(runs: Runs) -> dict[str, float]:
    """Return the baseline's F1 against n-ary gold for each corpus."""
    scores = next(iter(runs.values()))["baselines"][CUT]
    return {corpus: protocols["n-ary"][0] for corpus, protocols in scores.items()}


def _scores(runs: Runs) -> str:
    rows = dict(next(iter(runs.values()))["baselines"])
    for name, run in runs.items():
        rows |= {f"{name}: {model}": scores for model, scores in run["models"].items()}
    header = ["", *_columns(next(iter(rows.values())))]
    return _table(header, ([name, *_cells(scores)] for name, scores in rows.items()))


def _few_shot(runs: Runs) -> str:
    found = [(name, row) for name, run in runs.items() for row in run["few_shot"]]
    rows = [[CUT, "0", "0", *(c for f1 in cut_baseline(runs).values() for c in (f"{f1:.1f}", ""))]]
    rows += (
        [f"{name}: {row['system']}", str(row["trees"]), f"{row['words']:,.0f}"]
        + _cells(row["scores"])
        for name, row in found
    )
    return _table(["", "trees", "their tokens", *_columns(found[0][1]["scores"])], rows)


def _kept(runs: Runs) -> Iterator[list[str]]:
    for name, run in runs.items():
        for vote, kept in run["agreement"]["kept"].items():
            keys = ("length", "depth", "baseline", "f1")
            means = [f"{kept[key]:.1f}" if kept else "" for key in keys]
            yield [name, vote, f"{kept['sentences']:,}" if kept else "0", *means]


def _lengths(runs: Runs) -> Iterator[list[str]]:
    for name, run in runs.items():
        for band in run["lengths"]:
            shares = [f"{band[key]:.0f}%" for key in ("better", "worse")]
            scores = [f"{band[key]:.1f}" for key in ("baseline", "f1")]
            yield [name, band["length"], f"{band['sentences']:,}", *scores, *shares]


def _columns(scores: dict[str, dict[str, Any]]) -> list[str]:
    return [f"{corpus}, {protocol}" for corpus in scores for protocol in scores[corpus]]


def _cells(scores: dict[str, dict[str, list[float]]]) -> list[str]:
    return [
        f"{fmean(values):.1f}" + (f" ({stdev(values):.1f})" if len(values) > 1 else "")
        for protocols in scores.values()
        for values in protocols.values()
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in lines)
