"""Which model a name means, and where its files are."""

import hashlib
import logging
import re
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

from tokenizers import Tokenizer

from relshot.errors import ModelError, quoted

logger = logging.getLogger(__name__)

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"
"""In a folder whose training has not finished."""
DELTAS = "deltas.safetensors"
"""Low-rank changes to a checkpoint's matrices: `NAME.weight` gains `NAME.up @ NAME.down`."""
PROBES = ("mentions", "pairs", "labels")

_BUILT_IN = {
    "base": ("sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"),
    "small": (
        "sentence-transformers/all-MiniLM-L12-v2",
        "a50ef00143b4d5391434df20ae11632588ac25be",
    ),
}
_PARTS = Path(__file__).with_name("builtin")
_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w.-]+))?")
_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Model:
    """One exact model. Resolving its `name` again finds it again."""

    name: str
    source: str | Path
    """A hub id or a folder."""
    revision: str
    """The hub's commit, or a digest of the folder's files."""
    parts: Path | None = None
    """A built-in model's folder, with its `DELTAS` and a graph for each of its probes."""

    @cached_property
    def fingerprint(self) -> str:
        """Differs between any two models that give different vectors."""
        names = [DELTAS, *(f"{probe}.onnx" for probe in PROBES)]
        return _digest(self.revision, *(self.parts / name for name in names if self.parts))

    def file(self, name: str) -> Path:
        """One of the checkpoint's files, downloaded if need be."""
        if isinstance(self.source, Path):
            return self.source / name
        return _download(self.source, name, self.revision)

    def tokenizer(self) -> Tokenizer:
        file = self.file(TOKENIZER)
        try:
            return Tokenizer.from_file(str(file))
        except Exception as error:  # tokenizers raises nothing more specific
            raise ModelError(f"{file} is damaged. Restore it from its source.") from error


def resolve(model: str | PathLike[str]) -> Model:
    """Find `base`, `small`, a folder, or a hub id with an optional `@revision`."""
    if isinstance(model, str) and model in _BUILT_IN:
        return Model(model, *_BUILT_IN[model], _PARTS / model)
    if (folder := Path(model)).is_dir():
        files = [folder / name for name in (CONFIG, TOKENIZER, WEIGHTS)]
        if missing := [file.name for file in files if not file.is_file()]:
            if (folder / CHECKPOINT).exists():
                raise ModelError(f"{folder}: its training has not finished. Run the command again.")
            raise ModelError(
                f"{folder}: this model folder lacks {', '.join(missing)}. "
                "Save the model and its tokenizer there with save_pretrained()."
            )
        return Model(str(folder.resolve()), folder.resolve(), _digest("", *files))
    if isinstance(model, str) and (match := _HUB_ID.fullmatch(model)):
        repository, revision = match[1], match[2] or "main"
        if not _COMMIT.fullmatch(revision):
            revision = _download(repository, CONFIG, revision).parent.name
        return Model(f"{repository}@{revision}", repository, revision)
    raise ModelError(
        f"There is no model {str(model)!r}. Use base, small, an existing folder, "
        "or a hub id such as google-bert/bert-base-uncased."
    )


def _digest(seed: str, *files: Path) -> str:
    digest = hashlib.sha256(seed.encode())
    for file in files:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def _download(repository: str, name: str, revision: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
            return Path(cached)
        logger.info("Downloading %s of %s", name, repository)
        return Path(hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # the hub client passes on its HTTP library's own errors
        raise ModelError(
            f"Cannot get {name} of {quoted(repository)} from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the connection, or run "
            "`relshot download` where there is one and copy the cache folder here."
        ) from error
