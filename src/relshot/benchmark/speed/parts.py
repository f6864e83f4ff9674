"""The benchmark's tables. Each part yields its header, then its rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from statistics import median

from relshot.benchmark.speed.processes import Cost, child, process_cost
from relshot.benchmark.speed.workload import Workload, crowded, generated, merged, paragraphs, plain
from relshot.documents import Document
from relshot.errors import require_extra

Rows = Iterator[Sequence[object]]

_MODELS = ("base", "small")
_REFERENCES = {
    "base": "Reference pass",
    "xsmall": "A pass of GLiNER2's small size",
    "bert": "BERT-base, a pass a pair",
}
_NEEDS = {"python": "relshot", "http": "fastapi", "spacy": "spacy"}
_SMALL, _LARGE = 1, 400  # documents
_PARAGRAPH = 8  # sentences
_REPEATS = 3


def rates(load: Workload) -> Rows:
    """Whole `extract --examples` processes beside the references, each the median of three."""
    yield "Run", "Sentences a second", "Times the reference", "Peak MB", "In the encoder"
    size, texts = (
        len(load.documents),
        {"given": load.documents, "learned": [*plain(load.documents)]},
    )
    files = {title: load.file(documents) for title, documents in texts.items()}
    references = {title: name for name, title in _REFERENCES.items() if find_spec("torch")}
    passes: dict[str, list[float]] = {title: [] for title in references}
    runs: dict[tuple[str, str], list[Cost]] = {key: [] for key in product(_MODELS, texts)}
    for model in _MODELS:
        process_cost("download", "--model", model)
    for _ in range(_REPEATS):  # by turns, so that all meet the same noise
        for title, name in references.items():
            passes[title].append(child("references", "seconds", name, files["given"], load.threads))
        for (model, title), costs in runs.items():
            options = ["--examples", load.examples, "--model", model, *load.options]
            costs.append(process_cost("extract", files[title], *options))
    reference = median(passes[_REFERENCES["base"]]) if passes else None
    for title, times in passes.items():
        yield title, size / median(times), reference and reference / median(times), None, None
    for (model, title), costs in runs.items():
        seconds, peak = sorted(costs)[_REPEATS // 2]
        sample = load.file(texts[title][:: max(size // _LARGE, 1)])
        share = child("interfaces", "encoder_share", model, load.examples, sample)
        ratio = reference and reference / seconds
        yield f"{model}, entities {title}", size / seconds, ratio, peak, f"{share:.0%}"


def start(load: Workload) -> Rows:
    """Whole processes, each the median of nine."""
    yield "Job", "Seconds"
    one = ["extract", load.file(plain(load.documents[:1])), "--extractor", load.extractor]
    for title, command in (("--help", ["--help"]), ("One sentence, saved extractor", one)):
        yield title, median(process_cost(*command).seconds for _ in range(3 * _REPEATS))


def features(load: Workload) -> Rows:
    """Seconds on a small / a large input. Only the command line's include starting."""
    yield "Feature", "Sentences", "Python", "Command line", "HTTP", "spaCy"
    large = load.documents[:: max(len(load.documents) // _LARGE, 1)][:_LARGE]
    names = {entity.text for document in large for entity in document.entities or ()}
    (terms := load.place(".txt")).write_text("\n".join(sorted(names)), encoding="utf-8")
    runs = [
        ("Entities given", load.extractor, large, 1),
        ("Entities listed", load.fitted("--terms", f"name={terms}"), [*plain(large)], 1),
        ("Entities learned", load.extractor, [*plain(large)], 1),
        ("--window 2", load.fitted("--window", 2), paragraphs(large, _PARAGRAPH), _PARAGRAPH),
    ]
    train = ["train", "proto", "--train", load.file(large), "--threads", load.threads]
    steps, costs, folder = (1, 101), [], load.scratch
    for count in steps if find_spec("torch") else ():
        options = ["--set", f"episodes.steps={count}", "-o", folder := load.place("")]
        costs.append(process_cost(*train, *options).seconds)
    if costs:
        runs.append(("Marked model", load.fitted("--model", folder), large[::10], 1))
    for title, saved, documents, sentences in runs:
        files = [load.file(own) for own in (documents[:_SMALL], documents)]
        in_python, *others = (
            find_spec(needs) and child("interfaces", name, saved, load.threads, *files)
            for name, needs in _NEEDS.items()
        )
        commands = (["extract", file, "--extractor", saved, *load.options] for file in files)
        whole = [process_cost(*command).seconds for command in commands]
        yield title, [sentences, sentences * len(documents)], in_python, whole, *others
    yield from _other_features(load, [large[:10], large[:100]], [large[:10], large])
    if costs:
        yield "Training, 1 / 101 steps", [32 * n for n in steps], None, costs, None, None


def _other_features(
    load: Workload, taught: list[list[Document]], read: list[list[Document]]
) -> Rows:
    threads, saved = ["--threads", load.threads], ["-o", load.place(".relshot")]
    commands: dict[str, Callable[[Path], list[object]]] = {
        "fit": lambda file: ["fit", file, *saved, *threads],
        "corpus": lambda file: ["fit", load.examples, "--corpus", file, *saved, *threads],
        "check": lambda file: ["check", file, *threads],
        "convert": lambda file: ["convert", file, "-o", load.place(".csv")],
        "evaluate": lambda file: ["evaluate", file, "--extractor", load.extractor, *threads],
    }
    for name, command in commands.items():
        sizes = taught if name in ("fit", "check") else read
        files, in_python = [load.file(own) for own in sizes], None
        if name != "evaluate":
            in_python = child("interfaces", "job", name, load.examples, load.threads, *files)
        whole = [process_cost(*command(file)).seconds for file in files]
        yield name, [*map(len, sizes)], in_python, whole, None, None


def growth(load: Workload) -> Rows:
    """Whole processes of `base` on generated sentences."""
    yield "What grows", "Size", "Seconds", "Peak MB"
    process_cost("fit", load.file(generated(30, 1)), "-o", saved := load.place(".relshot"))
    extract = ["extract", "--extractor", saved, *load.options]
    fit = ["fit", "--threads", load.threads, "-o", load.place(".relshot")]
    runs: list[tuple[str, list[object], list[int], Callable[[int], Iterable[Document]]]] = [
        ("Documents", extract, [1_000, 10_000, 100_000], generated),
        ("Sentences in a document", extract, [1_000, 10_000], lambda n: [merged([*generated(n)])]),
        (
            "Entities in each of four sentences",
            extract,
            [50, 100, 200],
            lambda n: [crowded(n, s) for s in range(4)],
        ),
        ("Examples", fit, [500, 5_000, 50_000], generated),
    ]
    for title, command, sizes, make in runs:
        seconds, peaks = zip(
            *(process_cost(*command, load.file(make(n))) for n in sizes), strict=True
        )
        yield title, sizes, [*seconds], [*peaks]


def ray(load: Workload) -> Rows:
    """`base` on plain paragraphs of eight sentences. A rate leaves the start out."""
    require_extra("ray", "ray")
    yield "Engine", "Cores", "Seconds to start", "Paragraphs a second", "Efficiency"
    documents = [*plain(paragraphs(load.documents, _PARAGRAPH))]
    files, single = [load.file(own) for own in (documents[: load.threads], documents)], None
    for engine, cores in (("local", 1), ("local", load.threads), ("ray", load.threads)):
        options = ["--extractor", load.extractor, "--engine", engine, *load.options]
        first, whole = (process_cost("extract", f, *options, "--threads", cores)[0] for f in files)
        rate = (len(documents) - load.threads) / (whole - first)
        single = single or rate
        yield engine, cores, first, rate, f"{rate / single / cores:.0%}"


PARTS: dict[str, Callable[[Workload], Rows]] = {
    part.__name__: part for part in (rates, start, features, growth, ray)
}
