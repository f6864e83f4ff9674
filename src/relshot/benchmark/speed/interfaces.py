"""Seconds through Python, HTTP and spaCy, for each of some files, with the model loaded."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from relshot import limits
from relshot.benchmark.speed.processes import RELSHOT
from relshot.documents import Document
from relshot.encoding.encoder import load_encoder
from relshot.encoding.models import resolve
from relshot.errors import RelshotError
from relshot.extractor import Extractor
from relshot.formats import read, write


def _each(work: Callable[[list[Document]], object], files: Sequence[str]) -> list[float]:
    """The first file runs once more beforehand, which loads what it needs."""
    times = []
    for file in (files[0], *files):
        documents, start = list(read(file)), time.perf_counter()
        work(documents)
        times.append(time.perf_counter() - start)
    return times[1:]


def python(saved: str, threads: str, *files: str) -> list[float]:
    extractor = Extractor.load(saved)
    return _each(lambda own: [*extractor.extract(own, threads=int(threads))], files)


def spacy(saved: str, threads: str, *files: str) -> list[float]:
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.blank("en")
    nlp.add_pipe("relshot", config={"extractor": saved, "threads": int(threads)})

    def doc(document: Document) -> Doc:
        own = nlp.make_doc(document.text)
        if document.entities is not None:
            edges = ((e.start, e.end, e.type or "entity") for e in document.entities)
            spans = (own.char_span(*span, alignment_mode="expand") for span in edges)
            own.set_ents(spacy.util.filter_spans(filter(None, spans)))
        return own

    return _each(lambda documents: [*nlp.pipe(map(doc, documents))], files)


def http(saved: str, threads: str, *files: str) -> list[float]:
    """One client of its own server, on the loopback interface."""
    command = [*RELSHOT, "serve", "--extractor", saved, "--port", "0", "--threads", threads]
    command += ["--review", f"{saved}.sqlite"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stderr or () if line.startswith("Serving"))
            client = HTTPConnection(urlsplit(line.split()[2]).netloc)

            def post(documents: list[Document]) -> None:
                for start in range(0, len(documents), limits.REQUEST_DOCUMENTS):
                    own = [d.to_dict() for d in documents[start : start + limits.REQUEST_DOCUMENTS]]
                    kind = {"Content-Type": "application/json"}
                    client.request("POST", "/extract", json.dumps({"documents": own}), kind)
                    if "documents" not in (answer := json.load(client.getresponse())):
                        raise RelshotError(f"The server answered {answer}.")

            return _each(post, files)
        finally:
            server.terminate()


def job(name: str, examples: str, threads: str, *files: str) -> list[float]:
    """A feature other than extraction, in Python."""
    count = int(threads)
    jobs: dict[str, Callable[[list[Document]], object]] = {
        "fit": lambda own: Extractor.fit(own, threads=count),
        "corpus": lambda own: Extractor.fit(read(examples), corpus=own, threads=count),
        "check": lambda own: Extractor.fit(own, threads=count).check(threads=count),
        "convert": lambda own: write(own, Path(files[0]).with_suffix(".csv")),
    }
    return _each(jobs[name], files)


def encoder_share(model: str, examples: str, file: str) -> float:
    """Of extraction's processor time, on one thread."""
    extractor, encoder = Extractor.fit(read(examples), model=model), load_encoder(resolve(model))
    documents, inside, whole = list(read(file)), 0.0, 0.0
    for first in range(0, len(documents), 100):  # by turns, so that both meet the same noise
        own = documents[first : first + 100]
        windows, start = [w for w, _ in encoder.splitter.pairable(own)], time.process_time()
        for window in windows:
            encoder.encode(window)
        middle = time.process_time()
        list(extractor.extract(own, threads=1))
        inside, whole = inside + middle - start, whole + time.process_time() - middle
    return inside / whole
