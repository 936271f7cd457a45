"""Write the report on one or more runs: its figures, tables and plots."""

import json
from collections.abc import Mapping
from pathlib import Path

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.files import atomic_folder
from spacy_ssprpn.unsupervised.run.stages import Run

from .measure import RunScorer
from .tables import AGREEMENT_PLOT, FEW_SHOT_PLOT, markdown

FILES = ("report.json", "report.md", AGREEMENT_PLOT, FEW_SHOT_PLOT)


def write_report(runs: Mapping[str, Run], folder: Path) -> None:
    try:
        from .plots import write_plots
    except ImportError:
        raise SettingError('The plots need matplotlib: pip install "spacy-ssprpn[train]"') from None
    scorers = {name: RunScorer(run) for name, run in runs.items()}
    if len({(s.settings.dev, *s.settings.test.items()) for s in scorers.values()}) > 1:
        raise SettingError("The configs of one report must have the same report.dev and .test.")
    figures = {name: scorer.measure() for name, scorer in scorers.items()}
    with atomic_folder(folder) as scratch:
        (scratch / "report.json").write_text(json.dumps(figures, indent=1), encoding="utf-8")
        (scratch / "report.md").write_text(markdown(figures), encoding="utf-8")
        write_plots(figures, scratch)
