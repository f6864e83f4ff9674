"""From checked examples to a fitted finder and decision, with one encoder pass over them."""

import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from relshot.arrays import Ints
from relshot.documents import Document
from relshot.encoding.encoder import Encoder
from relshot.encoding.windows import Window
from relshot.entities.casting import Cast, Caster
from relshot.entities.finder import Finder
from relshot.entities.learning import FinderLearner, SpanRows
from relshot.errors import InputError, quoted
from relshot.examples import Examples
from relshot.excerpts import Reading, readings
from relshot.fitted import Fitted
from relshot.parallel import Progress, ordered_map, serial_blas
from relshot.relations.corpus import Corpus
from relshot.relations.learning import learn
from relshot.relations.pairs import PairReader, pair_chunks
from relshot.relations.rows import PairRows, RowReader

_FEW = 200  # windows, up to which the two fits are too small to split, and so run side by side


def fit(
    encoder: Encoder,
    examples: Examples,
    corpus: Iterable[Document] | None,
    window: int,
    threads: int,
    progress: Progress | None,
    finder: Finder | None = None,
) -> Fitted:
    """An earlier `finder` is kept if it knows the same types, which saves most of the time."""
    finder = finder if finder and finder.types == examples.types else None
    if examples.described and not encoder.label_probe:
        raise InputError(
            f"The model {encoder.name} cannot learn {quoted(examples.described[0])} from its "
            "description. Add an example of it, or use the model base or small."
        )
    jobs = readings(encoder.splitter, examples, window)
    with serial_blas():
        windows = [job.window for job in jobs if job.teaches_entities]
        entities = finder or FinderLearner(encoder, examples, windows)
        relations = RowReader(encoder, examples, [job.window for job in jobs])

        def read(job: Reading) -> tuple[SpanRows | None, PairRows | None]:
            rng = np.random.default_rng(zlib.crc32(job.window.ids.tobytes()))
            encoded = encoder.encode(job.window)
            spans = None
            if job.teaches_entities and isinstance(entities, FinderLearner):
                spans = entities.rows(job.example, encoded, rng)
            return spans, relations.rows(job.example, encoded, rng)

        span_rows, pair_rows = [], []
        for done, (spans, pairs) in enumerate(ordered_map(read, jobs, threads), start=1):
            span_rows += [spans] if spans else []
            pair_rows += [pairs] if pairs else []
            if progress:
                progress(done, len(jobs) + 1)

        def find(threads: int) -> Finder:
            found = entities if isinstance(entities, Finder) else entities.fit(span_rows, threads)
            span_rows.clear()
            return found

        if corpus is None and threads > 1 and len(jobs) <= _FEW:
            with ThreadPoolExecutor(1) as aside:
                finding = aside.submit(find, threads // 2)
                learned = learn(encoder, examples, pair_rows, None, threads - threads // 2)
                fitted = Fitted(finding.result(), *learned)
        else:
            found = find(threads)
            unlabelled = None if corpus is None else _corpus(encoder, found, corpus, threads)
            fitted = Fitted(found, *learn(encoder, examples, pair_rows, unlabelled, threads))
    if progress:
        progress(len(jobs) + 1, len(jobs) + 1)
    return fitted


def _corpus(
    encoder: Encoder, finder: Finder, documents: Iterable[Document], threads: int
) -> Corpus:
    caster = Caster(finder, encoder.mention_probe)

    def read(job: tuple[Window, Document]) -> tuple[PairReader, Cast, Ints]:
        window, document = job
        encoded, wanted = (
            encoder.encode(window),
            np.full(len(finder.types), document.entities is None),
        )
        cast = caster.cast(encoded, document.entities or (), wanted)
        return PairReader(encoded, cast.spans, encoder.pair_probe), cast, window.pairs(cast.spans)

    corpus = Corpus()
    for reader, cast, pairs in ordered_map(read, encoder.splitter.pairable(documents), threads):
        for chunk in pair_chunks(pairs):  # here, so that a crowded window is never held whole
            corpus.add(reader.read(chunk), cast.types[chunk], cast.chances[chunk])
    if not corpus.count:
        raise InputError("The corpus has no sentence with two entities. Give more text, or none.")
    return corpus
