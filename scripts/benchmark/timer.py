"""Times one job for each line of standard input, and prints its CPU seconds.

It uses nothing but public names, so that any release's Python can run it as a file.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import spacy
from spacy.language import Language

import spacy_ssprpn


@cache
def pipeline(name: str) -> Language:
    if name == "parser":
        nlp = spacy.blank("en")
        nlp.tokenizer = spacy.registry.tokenizers.get("spacy_ssprpn.Tokenizer.v1")()(nlp)
        nlp.add_pipe("ss_prpn_parser", config={"device": "cpu"})
    elif name == "default":
        nlp = spacy_ssprpn.load(device="cpu")
    else:
        nlp = spacy_ssprpn.load(name, device="cpu") if name == "large" else spacy.load(name)
    nlp("Load the weights first.")
    return nlp


def job(nlp: Language, mode: str, texts: list[str]) -> Callable[[], Any]:
    """Return the work to time. A `mode` other than "pipe" and "calls" is an attribute of Docs."""
    if mode == "pipe":
        return lambda: list(nlp.pipe(texts))
    if mode == "calls":
        return lambda: list(map(nlp, texts))
    docs = list(nlp.pipe(texts))
    return lambda: [getattr(doc._, mode) for doc in docs]


if __name__ == "__main__":
    for line in sys.stdin:
        name, mode, texts = json.loads(line)
        work = job(pipeline(name), mode, texts)
        began = time.process_time()
        work()
        print(time.process_time() - began, flush=True)
