"""A run's output folder: claim it, and fill it with the model."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors.torch import save

from relshot.encoding.manifest import KEY, Manifest
from relshot.encoding.models import CHECKPOINT, CONFIG, TOKENIZER, WEIGHTS
from relshot.errors import InputError
from relshot.files import read_text, replacing
from relshot.training.checkpoints import copied
from relshot.training.saved_heads import write_head
from relshot.training.trainer import Trainer

RECIPE = "recipe.yaml"
_RUN = "run.json"


def is_finished(folder: Path, run: Mapping[str, str]) -> bool:
    """Whether the folder has this run's model. Refuses one that holds anything else of value."""
    if not folder.exists():
        return False
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new or empty folder.")
    if not (folder / _RUN).exists():
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError(f"{folder} already holds other files. Name a new or empty folder.")
        return False
    try:
        earlier = dict(json.loads(read_text(folder / _RUN)))
    except (ValueError, TypeError) as error:
        raise InputError(f"{folder / _RUN} is damaged. Name another folder.") from error
    finished = (folder / CONFIG).exists()
    changed = [part for part, digest in run.items() if earlier.get(part) != digest]
    if changed and (finished or (folder / CHECKPOINT).exists()):
        raise InputError(
            f"{folder} holds a run whose {' and '.join(changed)} differed. Name another folder, "
            "or delete this one."
        )
    return finished


@contextmanager
def claimed(folder: Path, run: Mapping[str, str]) -> Iterator[None]:
    """Keep every other run out of the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"{folder}: another run is training here. Wait for it.") from error
    with lock:
        is_finished(folder, run)  # again, now that nothing can change
        for leftover in folder.glob(".relshot-*.part"):
            leftover.unlink()
        write_text(folder / _RUN, json.dumps(run, indent=2) + "\n")
        yield


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def write_model(trainer: Trainer, folder: Path) -> None:
    """An ordinary Hugging Face checkpoint. Its config.json comes last and marks it finished."""
    recipe, network, head = trainer.recipe, trainer.network, trainer.head
    with replacing(folder / WEIGHTS) as stream:
        stream.write(save(copied(network.transformer.state_dict()), {"format": "pt"}))
    write_text(folder / TOKENIZER, network.tokenizer.to_str())
    if head.metric is None:
        write_head(head, recipe, trainer.setup, folder)
    manifest = Manifest(
        method=recipe.name,
        inputs=network.formatter.settings,
        filters=recipe.filters,
        metric=head.metric,
        equal_lengths=recipe.equal_lengths,
        reader=recipe.encoder.reader,
    )
    config = json.loads(network.transformer.config.to_json_string())
    config["architectures"] = [type(network.transformer).__name__]
    config[KEY] = manifest.model_dump(mode="json")
    write_text(folder / CONFIG, json.dumps(config, indent=2) + "\n")
