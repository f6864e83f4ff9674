"""brat's standoff: NAME.txt, and its marks in NAME.ann."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise, permutations
from pathlib import Path

from relshot.documents import NONE, Document, Entity
from relshot.errors import InputError, quoted
from relshot.files import read_text
from relshot.formats.offsets import Marked, placed
from relshot.formats.sources import File, LeftOut, Record, encodable
from relshot.formats.tools.review import UNTYPED, entity_type, readable

_SHAPE = "brat's standoff. Write T1<tab>Type 0 5<tab>words, and R1<tab>label Arg1:T1 Arg2:T2."
_DOUBTS = {"negation", "negated", "speculation", "speculated"}
_LINE = re.compile(r"\S(?:[^\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")


def read(file: File) -> Iterator[Document]:
    if file.suffix == ".ann":
        marks, text = file.text(), read_text(file.path.with_suffix(".txt"))
    else:
        marks, text = read_text(file.path.with_suffix(".ann")), file.text()
    yield file.document(partial(_record, text, marks, file), file.name, file.path.stem, _SHAPE)


def _record(text: str, marks: str, file: File) -> Record:
    """An event's arguments are relations from its trigger."""
    rows: dict[str, list[tuple[str, list[str], str | None]]] = {kind: [] for kind in "TERAMN*#"}
    for number, line in enumerate(re.split("\r\n?|\n", marks), start=1):
        if line.strip():
            name, body, written = [*line.split("\t", 2), None, None][:3]
            if not (name and body and name[0] in rows):
                raise InputError(f"line {number}, {quoted(line)}, is not {_SHAPE}")
            rows[name[0]].append((name, body.split(), written))
    if not rows["T"]:  # It may not have been looked at yet.
        return {"text": text}
    entities = _entities(text, rows["T"], file)
    numbers = {name: number for number, name in enumerate(entities)}
    triggers = {name: body[0].rpartition(":")[2] for name, body, _ in rows["E"]}
    for _, (_, target, key), _ in rows["N"]:
        entities.get(target, {}).setdefault("id", key)

    arrows = []
    for name, (label, *ends), _ in rows["R"]:
        # Arg2 may be written first.
        ends = sorted(ends) if all(end.startswith("Arg") for end in ends) else ends
        head, tail = (end.partition(":")[2] for end in ends)
        arrows.append((name, head, tail, label))
    for name, (_, *arguments), _ in rows["E"]:
        roles = (argument.split(":") for argument in arguments)
        arrows += [(name, name, end, role.rstrip("0123456789") or role) for role, end in roles]
    for name, (label, *members), _ in rows["*"]:
        arrows += [(name, one, other, label) for one, other in permutations(members, 2)]
    flags = [body for _, body, _ in rows["A"] + rows["M"]]
    doubted = {body[1] for body in flags if body[0].lower() in _DOUBTS and body[2:] != ["false"]}
    links = []
    for name, head, tail, label in arrows:
        head, tail = triggers.get(head, head), triggers.get(tail, tail)
        if head in numbers and tail in numbers:
            links.append((numbers[head], numbers[tail], NONE if name in doubted else label))
    if file.wanted.relations:
        file.left_out["relations without both spans"] += len(arrows) - len(links)
        file.left_out["attributes"] += sum(body[0].lower() not in _DOUBTS for body in flags)
    whole = len(entities) == len(rows["T"]) and len(links) == len(arrows)
    return file.linked({"text": text, "entities": [*entities.values()], "complete": whole}, links)


def _entities(
    text: str, rows: list[tuple[str, list[str], str | None]], file: File
) -> dict[str, Record]:
    """brat cuts a span at each line break. Parts with words between them are no single span."""
    parts = [[[*map(int, p.split())] for p in " ".join(body[1:]).split(";")] for _, body, _ in rows]
    marks = [
        Marked(start, end, None if own[1:] else written)
        for own, (_, _, written) in zip(parts, rows, strict=True)
        for start, end in own
    ]
    spans, entities = iter(placed(text, marks)), {}
    for own, (name, body, _) in zip(parts, rows, strict=True):
        found = sorted(next(spans) for _ in own)
        if any(text[end:start].strip() for (_, end), (start, _) in pairwise(found)):
            file.left_out["discontinuous spans"] += 1
        else:
            entities[name] = {
                "start": found[0][0],
                "end": found[-1][1],
                "type": entity_type(body[0]),
            }
    return entities


def write(documents: Iterable[Document], folder: Path, left_out: LeftOut) -> None:
    types, labels, taken = set[str](), set[str](), dict[str, int]()
    for document in encodable(readable(documents, left_out), left_out):
        entities = document.entities or ()
        kinds = [_name(entity.type or UNTYPED) for entity in entities]
        lines = [
            f"T{number}\t{kind} {_parts(entity)}"
            for number, (kind, entity) in enumerate(zip(kinds, entities, strict=True), start=1)
        ]
        links = zip(document.links(), document.relations, strict=True)
        for number, ((head, tail, label), relation) in enumerate(links, start=1):
            lines.append(f"R{number}\t{_name(label)} Arg1:T{head + 1} Arg2:T{tail + 1}")
            if relation.score is not None:
                lines.append(f"#{number}\tAnnotatorNotes R{number}\tscore {relation.score}")
            labels.add(_name(label))
        types.update(kinds)
        stem = name = re.sub(r"[^\w-]+", "_", str(document.id), flags=re.ASCII)[-100:] or "_"
        while (folder / f"{name}.txt").exists():
            taken[stem] = taken.get(stem, 1) + 1
            name = f"{stem}-{taken[stem]}"
        (folder / f"{name}.txt").write_bytes(document.text.encode())
        (folder / f"{name}.ann").write_bytes("".join(f"{line}\n" for line in lines).encode())
    arrows = [f"{label}\tArg1:<ENTITY>, Arg2:<ENTITY>" for label in sorted(labels)]
    arrows.append("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")
    sections = [
        "[entities]",
        *sorted(types),
        "[relations]",
        *arrows,
        "[events]",
        "[attributes]",
        "",
    ]
    (folder / "annotation.conf").write_bytes("\n".join(sections).encode())


def _name(name: str) -> str:
    """Spaces would end it, and a control character its line."""
    return re.sub(r"[\s\x00-\x1f]+", "_", name.strip()) or "_"


def _parts(entity: Entity) -> str:
    """Its offsets and its words, cut at each tab and line break."""
    found = [(*match.span(), match[0]) for match in _LINE.finditer(entity.text)]
    found = found or [(0, len(entity.text), " ")]
    places = ";".join(f"{entity.start + start} {entity.start + end}" for start, end, _ in found)
    return f"{places}\t{' '.join(words for *_, words in found)}"
