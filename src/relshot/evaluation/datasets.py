"""The named data sets, split so that nothing trained or selected on is also scored."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from relshot import names
from relshot.documents import Document
from relshot.encoding.inputs import Instance
from relshot.errors import InputError, quoted
from relshot.evaluation import downloads
from relshot.evaluation.pairsets import PairSet, described, labelled, related_pairs, unlabelled
from relshot.files import read_text
from relshot.formats.reading import read
from relshot.formats.recognition import recognise
from relshot.relations.similar import Label
from relshot.schema import Schema, as_schema

_DOMAINS = ("ai", "literature", "news", "politics", "science")
_SOURCES = {"crossre": _DOMAINS} | {f"crossre-{domain}": (domain,) for domain in _DOMAINS}

SELECTION = {"fewrel": "fewrel-val"} | {source: f"{source}-val" for source in _SOURCES}
"""Each training set, and the set that its checkpoints are selected on."""
EVALUATION = {"wiki": "fewrel", "pubmed": "fewrel", "semeval": "fewrel", "music": "crossre"}
"""Each evaluation set, and the training set that the papers pair it with."""
POOLS = ("pubmed", "semeval", "music")
NAMES = (*EVALUATION, *SELECTION, *SELECTION.values())

PUBMED_POOL, PUBMED = "fewrel/pubmed_unsupervised.json", "fewrel/val_pubmed.json"
_PROPERTIES = "fewrel/pid2name.json"
_ONE_SENTENCE = ("fewrel", "crossre", "semeval", "tacred", "opennre", "spert")  # a document
_WITHHELD = 5  # One sentence in five of Wikipedia's selects, and of SemEval's is its pool.


@dataclass(frozen=True)
class Datasets:
    folder: Path | None = None
    """Where the official files are. None downloads them."""
    schema: Schema = field(default_factory=dict)
    """Describes labels."""

    def load(self, source: str) -> PairSet:
        """A named set, or a file of labelled documents."""
        if source in NAMES:
            return replace(self._named(source), name=source)
        if not Path(source).exists():
            raise InputError(
                f"{quoted(source)} is neither a file nor a data set. The sets: {', '.join(NAMES)}."
            )
        found = self._read(source, [Path(source)], self.beside(_PROPERTIES, source))
        if not len(found):
            raise InputError(f"{source}: no related pairs here. Give documents with relations.")
        return found

    def pool(self, target: str) -> PairSet:
        """Unlabelled pairs of one of the `POOLS`, without any sentence of its evaluation set."""
        name = f"{target} pool"
        if target == "semeval":
            whole = self._fewrel("val_semeval")
            return unlabelled(name, whole.only(whole.sentences % _WITHHELD == 0).instances)
        if target == "music":
            instances = self._crossre(("music",), "train").instances
        else:
            instances = list(map(only_pair, read(self._file(PUBMED_POOL))))
        return unlabelled(name, instances).without(self.load(target))

    def beside(self, name: str, source: str) -> Path | None:
        """A companion file of a source: in the data folder, or next to the source's file."""
        folders = [self.folder, None if source in NAMES else Path(source).parent]
        found = (downloads.find(name, folder) for folder in folders if folder)
        return next(filter(None, found), None)

    def _named(self, name: str) -> PairSet:
        if name == "fewrel":
            return self._fewrel("train_wiki").without(self._fewrel("val_wiki"))
        if name in ("wiki", "fewrel-val", "semeval"):
            whole = self._fewrel("val_semeval" if name == "semeval" else "val_wiki")
            return whole.only((whole.sentences % _WITHHELD == 0) == (name == "fewrel-val"))
        if name == "pubmed":
            return self._fewrel("val_pubmed")
        music = self._crossre(("music",), "dev", "test")
        if name == "music":
            return music
        splits = ("dev",) if name.endswith("-val") else ("train", "test")
        return self._crossre(_SOURCES[name.removesuffix("-val")], *splits).without(music)

    def _fewrel(self, name: str) -> PairSet:
        properties = self._file(_PROPERTIES) if name.endswith("wiki") else None
        return self._read(name, [self._file(f"fewrel/{name}.json")], properties)

    def _crossre(self, domains: tuple[str, ...], *splits: str) -> PairSet:
        files = [self._file(f"crossre/{d}-{split}.json") for d in domains for split in splits]
        return self._read(f"{', '.join(domains)} {'+'.join(splits)}", files, None)

    def _file(self, name: str) -> Path:
        return downloads.official_file(name, self.folder)

    def _read(self, name: str, files: list[Path], properties: Path | None) -> PairSet:
        kind = recognise(files[0])
        documents = (document for file in files for document in read(file))
        pairs = list(related_pairs(documents, name, split=kind not in _ONE_SENTENCE))
        known = _properties(properties) if properties else []
        ours = as_schema(Path(__file__).with_name("crossre.yaml")) if kind == "crossre" else {}
        known += [
            described(key, description=spec.description)
            for key, spec in [*ours.items(), *self.schema.items()]
            if spec.description
        ]
        return labelled(name, pairs, {names.key(label.key): label for label in known})


def only_pair(document: Document) -> Instance:
    """The pair of a document with two entities, in their listed order."""
    head, tail = document.entities or ()
    return Instance(document.text, (head.start, head.end), (tail.start, tail.end))


def _properties(path: Path) -> list[Label]:
    try:
        return [
            described(key, name, description.replace("No description defined", ""))
            for key, (name, description) in json.loads(read_text(path)).items()
        ]
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged. Restore it from its source.") from error
