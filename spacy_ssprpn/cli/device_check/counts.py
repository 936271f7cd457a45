"""Operator calls and host waits for each 1,000 words, on the path that a GPU takes."""

import io
from collections.abc import Iterator
from contextlib import redirect_stderr

from ...pipeline.loading import load_pipeline
from ...training.finetuning.run import bundled_sentences
from .inference import analyse, run_on_text
from .operators import counting
from .training import WIDE_BATCH_WORDS, new_models, train
from .trial import CPU, Trial

_WARM_UP_SENTENCES = 50
_CPU_SENTENCES = 2000


def count_without_gpu() -> Iterator[str]:
    """On enough text to fill a GPU's batches."""
    sentences = bundled_sentences()[:_CPU_SENTENCES]
    return (f"GPU path, {line}" for line in count_operators(Trial(CPU, sentences)))


def count_operators(trial: Trial) -> Iterator[str]:
    device, sentences = trial.device, trial.sentences
    with trial.tested_path():
        nlp = load_pipeline(device=str(device))
        labelled = analyse(nlp, sentences)
        with counting(device) as tally:
            words = run_on_text(nlp, sentences)
    yield f"inference, {tally.for_each_thousand(words)}"

    with trial.tested_path(), redirect_stderr(io.StringIO()):
        models = new_models(labelled, device)
        train(models, labelled[:_WARM_UP_SENTENCES], 1, WIDE_BATCH_WORDS)
        with counting(device) as tally:
            train(models, labelled, 1, WIDE_BATCH_WORDS)
    yield f"training, {tally.for_each_thousand(sum(map(len, labelled)))}"
