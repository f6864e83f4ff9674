"""Merge mentions into nodes, and relations into edges that keep their evidence."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from relshot import names
from relshot.documents import NONE, Document, Entity
from relshot.formats import jsonl
from relshot.formats.graphs.abbreviations import definitions
from relshot.formats.sources import LeftOut, Record, encodable
from relshot.formats.tables.facts import facts_of
from relshot.formats.tools.review import readable

_LOCAL_ID = re.compile(r"(?:[Tem]|ent(?:ity)?)[-_]?\d{1,4}")  # means nothing in another document
_EVIDENCE = ("sentence", "document", "page", "score", "head", "tail")


class _Thing(NamedTuple):
    """What a mention stands for, as far as its own document tells."""

    name: str
    type: str
    given_id: str


@dataclass
class Node:
    id: str
    given_id: str
    names: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    aliases: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return _commonest(self.names)

    @property
    def type(self) -> str:
        return _commonest(self.types)


@dataclass
class Edge:
    id: str
    head: str
    tail: str
    label: str
    evidence: list[Record] = field(default_factory=list)

    @property
    def score(self) -> float | None:
        """That of its best evidence."""
        return max((own["score"] for own in self.evidence if "score" in own), default=None)


def _commonest(counts: Counter[str]) -> str:
    return min(counts, key=lambda name: (-counts[name], name), default="")


def _normal(name: str) -> str:
    words = [word for word in names.spelling(name.removesuffix(".")) if word != "-"]
    signed = name.endswith("-")  # as an ion is
    return " ".join(words[len(words) > 1 and words[0] == "the" :]) + "-" * signed or name


def _id(prefix: str, *key: str) -> str:
    return prefix + hashlib.sha256(jsonl.dumps(key).encode()).hexdigest()[:20]


class _Things:
    """Follows a document's own ids, and the abbreviations that it or an earlier page defines."""

    def __init__(self) -> None:
        self._file: object = None
        self._long: dict[str, _Thing] = {}
        self._local: dict[str, Entity] = {}

    def enter(self, document: Document) -> None:
        file = document.extra.get("file") if "page" in document.extra else None
        if file is None or file != self._file:
            self._file, self._long = file, {}
        entities = sorted(document.entities or (), key=lambda entity: entity.end - entity.start)
        self._local = {key: entity for entity in entities if (key := self._local_id(entity))}
        ends = {entity.end: entity for entity in entities}
        for short, start, end in definitions(document.text):
            whole = ends.get(end)
            named = whole if whole and whole.start <= start else None
            unmarked = _Thing(" ".join(document.text[start:end].split()), "", "")
            self._long[short] = self._own(named) if named else unmarked

    def of(self, entity: Entity) -> _Thing:
        own = self._own(entity)
        if not (long := self._long.get(own.name)):
            return own
        return _Thing(long.name, long.type or own.type, own.given_id or long.given_id)

    def _own(self, entity: Entity) -> _Thing:
        local = self._local_id(entity)
        entity = self._local[local] if local else entity
        given = entity.extra.get("kb_id") or (None if local else entity.extra.get("id"))
        return _Thing(" ".join(entity.text.split()), entity.type or "", str(given or ""))

    @staticmethod
    def _local_id(entity: Entity) -> str | None:
        key = entity.extra.get("id")
        return str(key) if isinstance(key, int) or _LOCAL_ID.fullmatch(str(key)) else None


def merged(documents: Iterable[Document], left_out: LeftOut) -> tuple[list[Node], list[Edge]]:
    """Both in the order of their ids, which depend on names and types and not on the order."""
    things, mentions = _Things(), defaultdict[_Thing, Counter[str]](Counter)
    links = defaultdict[tuple[_Thing, str, _Thing], list[Record]](list)
    for document in encodable(readable(documents, left_out), left_out):
        things.enter(document)
        for relation, fact in zip(document.relations, facts_of(document), strict=True):
            if relation.label == NONE:
                left_out["pairs marked none"] += 1
                continue
            head, tail = things.of(relation.head), things.of(relation.tail)
            mentions[head][fact.head] += 1
            mentions[tail][fact.tail] += 1
            evidence = {n: value for n in _EVIDENCE if (value := getattr(fact, n)) is not None}
            links[head, relation.label, tail].append(evidence)

    nodes: dict[str, Node] = {}
    ids = _node_ids(mentions)
    for thing, spellings in mentions.items():
        node = nodes.setdefault(ids[thing], Node(ids[thing], ""))
        node.given_id = node.given_id or thing.given_id
        node.names[thing.name] += spellings.total()
        node.types.update({thing.type: spellings.total()} if thing.type else {})
        node.aliases.update(spellings)
    edges: dict[str, Edge] = {}
    labels = names.usual_spellings(label for _, label, _ in links)
    for (head, label, tail), found in links.items():
        key = _id("e", ids[head], names.key(label), ids[tail])
        edges.setdefault(key, Edge(key, ids[head], ids[tail], labels[label])).evidence += found
    for edge in edges.values():
        edge.evidence.sort(key=lambda own: (-own.get("score", 0), own["document"], own["sentence"]))
    return [nodes[key] for key in sorted(nodes)], [edges[key] for key in sorted(edges)]


def _node_ids(things: Iterable[_Thing]) -> dict[_Thing, str]:
    """A mention without an id or a type joins the one namesake that has them, if there is one."""
    keys = {thing: (_normal(thing.name), names.key(thing.type)) for thing in things}
    ids, typed, known = {}, defaultdict(set), defaultdict(set)
    for thing, (name, kind) in keys.items():
        typed[name].update([kind] if kind else [])
        if given := thing.given_id:
            # Bare numbers come from different registers, such as those of genes and of species.
            ids[thing] = _id("n", "id", given, kind if given.isdecimal() else "")
            known[name, kind].add(ids[thing])
    for thing, (name, kind) in keys.items():
        if not thing.given_id:
            kind = kind or (min(typed[name]) if len(typed[name]) == 1 else "")
            found = known[name, kind] or known[name, ""]
            ids[thing] = min(found) if len(found) == 1 else _id("n", "name", name, kind)
    return ids
