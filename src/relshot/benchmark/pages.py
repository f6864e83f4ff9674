"""Each report as Markdown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from relshot.evaluation.episodes import Shape
from relshot.markdown import escaped, table

Record = Mapping[str, Any]

_USES = {
    "training": "trained on {}",
    "selection": "had settings chosen on {}",
    "unlabelled": "saw {} without labels (transductive)",
}


def leak_notes(name: str, models: Sequence[Record]) -> list[str]:
    """A plain sentence for each model that has seen sentences of the set `name`."""
    notes = []
    for record in models:
        uses = (_USES.get(use, "saw {}").format(f"{n:,}") for use, n in record["seen"].items())
        if record["seen"]:
            notes.append(f"Of the sentences of {name}, {record['model']} {' and '.join(uses)}.")
    return list(dict.fromkeys(notes))


def accuracy_page(report: Record) -> str:
    sections = [
        section
        for name in dict.fromkeys(record["set"] for record in report["results"])
        for section in _set_sections(name, [r for r in report["results"] if r["set"] == name])
    ]
    if report["corpus"]:
        sections.append("Half of each set was an unlabelled corpus, and the rest was scored.")
    return "\n\n".join([*sections, *(f"Skipped: {escaped(s)}" for s in report["skipped"])]) + "\n"


def _set_sections(name: str, records: list[Record]) -> Iterator[str]:
    models: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        models.setdefault((record["model"], record["method"]), []).append(record)
    rows = list(models.values())
    header = [str(Shape(r["n_way"], r["n_shot"], r["n_query"], r["n_outside"])) for r in rows[0]]
    runs = len(records[0]["runs"])
    yield f"## {escaped(name)}"
    yield f"Accuracy in per cent with its 95% interval, over {runs} run{'s' * (runs > 1)}."
    yield table(["model", *header, "episodes a run"], map(_accuracy_row, rows))
    if paired := [row for row in rows if "paired" in row[0]]:
        yield f"Points gained over {escaped(records[0]['model'])} on the same episodes."
        yield table(["model", *header], map(_paired_row, paired))
    yield from (f"† {escaped(note)}" for note in leak_notes(name, records))
    for *_, last in rows:
        if last["shortened"]:
            count = f"{last['shortened']:,}"
            yield f"{escaped(last['model'])} read {count} long inputs only around their entities."


def _accuracy_row(records: list[Record]) -> list[str]:
    cells = [f"{r['accuracy']:.1f} ± {r['interval']:.1f}" + " †" * bool(r["seen"]) for r in records]
    least, most = (pick(record["episodes"] for record in records) for pick in (min, max))
    return [escaped(records[0]["model"]), *cells, f"{least:,}" + f" to {most:,}" * (most > least)]


def _paired_row(records: list[Record]) -> list[str]:
    gains = (record["paired"] for record in records)
    cells = (f"{gain['difference']:+.1f} ± {gain['interval']:.1f}" for gain in gains)
    return [escaped(records[0]["model"]), *cells]


def cases_page(report: Record) -> str:
    first, second = (escaped(record["model"]) for record in report["models"])
    header = ["relation", "mistaken for", f"by {first}", f"by {second}", "head", "tail", "sentence"]
    rows = (
        [
            escaped(str(value))
            for value in (
                c["relation"],
                c["mistaken_for"],
                *c["mistakes"],
                c["head"],
                c["tail"],
                c["text"],
            )
        ]
        for c in report["cases"]
    )
    sections = [
        f"## {escaped(report['set'])}, {report['shape']}",
        f"Of {report['queries']:,} queries, {second} alone gets {report['mended']:,} right, and "
        f"{first} alone {report['broken']:,}.",
        table(header, rows),
        *(f"† {escaped(note)}" for note in leak_notes(report["set"], report["models"])),
    ]
    return "\n\n".join(sections) + "\n"


def tsne_page(report: Record) -> str:
    rows = ([escaped(m["model"]), f"{m['silhouette']:.3f}"] for m in report["models"])
    sections = [
        f"## {escaped(report['set'])}: {escaped(', '.join(report['relations']))}",
        table(["model", "cosine silhouette"], rows),
        *(f"† {escaped(note)}" for note in leak_notes(report["set"], report["models"])),
    ]
    return "\n\n".join(sections) + "\n"


def table_page(report: Record) -> str:
    def cell(own: Record) -> str:
        text = f"{own['accuracy']:.1f} ± {own['interval']:.1f}" if "accuracy" in own else "not run"
        text += " †" * any(part["seen"] for part in own.get("parts", ()))
        return text + ("" if own["published"] is None else f" ({own['published']:.1f})")

    rows, notes = [], []
    for row in report["rows"]:
        cells = row["cells"].values()
        rows.append([row["row"], *map(cell, cells)])
        if all(len(own.get("seeds", ())) > 1 for own in cells):
            spreads = [f"{min(own['seeds']):.1f} to {max(own['seeds']):.1f}" for own in cells]
            rows.append([f"{row['row']}, {len(next(iter(cells))['seeds'])} seeds", *spreads])
        for part in (part for own in cells for part in own.get("parts", ())):
            notes += [f"† {escaped(note)}" for note in leak_notes(part["set"], [part])]
            if "unparsed" in part:
                notes.append(
                    f"With the {part['prompt']} prompt, {escaped(part['model'])} answered "
                    f"{part['episodes']:,} questions. {part['unparsed']:,} replies named no single "
                    "relation, and count as wrong."
                )
    if any("accuracy" not in own for row in report["rows"] for own in row["cells"].values()):
        notes.append("--llm names the language model for the rows that were not run.")
    sections = [
        f"## {report['title']}",
        f"Accuracy in per cent at the `{report['budget']}` budget, with its 95% interval. The "
        f"published figure is in brackets. {report['note']}".strip(),
        table(["", *report["columns"]], rows),
        *dict.fromkeys(notes),
    ]
    return "\n\n".join(sections) + "\n"


def figure(value: object) -> str:
    """To three digits, with a list as `small / large`."""
    if isinstance(value, list):
        return " / ".join(map(figure, value))
    if isinstance(value, int | float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)


def speed_page(report: Record) -> str:
    sections = [f"{report['sentences']:,} sentences, {report['threads']} threads."]
    for own in report["tables"]:
        rows = ([*map(figure, row)] for row in own["rows"])
        sections += [f"## {own['part'].title()}", own["about"], table(own["header"], rows)]
    return "\n\n".join(sections) + "\n"
