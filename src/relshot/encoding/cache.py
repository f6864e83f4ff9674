"""Built graphs on disk. One file holds all that a model needs, so a warm cache needs no network."""

import hashlib
import logging
import zipfile
from pathlib import Path
from typing import NamedTuple

from relshot.encoding.models import CONFIG, DELTAS, PROBES, WEIGHTS, Model
from relshot.errors import InputError, ModelError
from relshot.files import DAMAGED_ZIP, cache_folder, replacing

logger = logging.getLogger(__name__)


class Built(NamedTuple):
    graph: bytes
    tokenizer: str
    max_tokens: int
    config: bytes
    probes: tuple[bytes, ...] = ()
    """A built-in model's `PROBES`."""


def entry(model: Model) -> Path:
    """The model's file, named after its weights and the code that builds and packs them."""
    key = hashlib.sha256(model.fingerprint.encode())
    for source in ("graph.py", "cache.py"):
        key.update(Path(__file__).with_name(source).read_bytes())
    return cache_folder() / f"{Path(model.source).name}-{key.hexdigest()[:24]}.zip"


def fetch(model: Model) -> Built:
    """The built model: from the cache, or built into it if missing or damaged."""
    path = entry(model)
    if built := _read(path, model):
        return built
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            return _read(path, model) or _build(
                model, path
            )  # another process may have just built it
    except (OSError, InputError) as error:
        raise ModelError(
            f"Cannot write the model cache in {path.parent} ({error}). "
            "Set RELSHOT_CACHE to a writable folder with free space."
        ) from error


def _read(path: Path, model: Model) -> Built | None:
    try:
        with zipfile.ZipFile(path) as archive:  # reading verifies each member's checksum
            graph, tokenizer, max_tokens, config = map(archive.read, Built._fields[:-1])
            probes = tuple(archive.read(name) for name in PROBES if model.parts)
    except DAMAGED_ZIP:
        return None
    return Built(graph, tokenizer.decode(), int(max_tokens), config, probes)


def _build(model: Model, path: Path) -> Built:
    from relshot.encoding import graph

    logger.info("Preparing the model %s, once, in %s", model.name, path.parent)
    graph.check_supported(model.file(CONFIG))  # before the large download
    tokenizer = model.tokenizer().to_str()
    deltas = model.parts / DELTAS if model.parts else None
    content, max_tokens = graph.build(model.file(CONFIG), model.file(WEIGHTS), deltas)
    config = model.file(CONFIG).read_bytes()
    probes = tuple(graph.quick_probe(model.parts / f"{n}.onnx") for n in PROBES if model.parts)
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("graph", content)
        archive.writestr("tokenizer", tokenizer)
        archive.writestr("max_tokens", str(max_tokens))
        archive.writestr("config", config)
        for name, probe in zip(PROBES, probes, strict=False):
            archive.writestr(name, probe)
    return Built(content, tokenizer, max_tokens, config, probes)
