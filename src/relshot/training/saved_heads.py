"""Store and open the head of a method whose prediction is not a plain metric."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from relshot.encoding.models import Model
from relshot.errors import InputError, ModelError
from relshot.files import replacing
from relshot.relations.similar import Label
from relshot.training import registry
from relshot.training.checkpoints import copied
from relshot.training.network import Network
from relshot.training.parts import Head, InputHead, Setup
from relshot.training.recipe import HeadChoice, Recipe

_HEAD, _TRANSE = "head.safetensors", "transe.npz"


def write_head(head: Head, recipe: Recipe, setup: Setup, folder: Path) -> None:
    record = {"choice": recipe.head.model_dump(mode="json"), "width": setup.width}
    record |= {"frozen": recipe.encoder.frozen}
    record |= {"labels": list(setup.labels), "transe": setup.relation_vectors is not None}
    with replacing(folder / _HEAD) as stream:
        stream.write(save(copied(head.state_dict()), {"head": json.dumps(record)}))
    if setup.relation_vectors:
        shutil.copyfile(setup.relation_vectors, folder / _TRANSE)


def read_head(model: Model, network: Callable[[int], Network]) -> tuple[Head, Network | None]:
    """An `InputHead` comes with the `network`, which is given the number of frozen layers."""
    file = model.file(_HEAD)
    try:
        with safe_open(file, framework="pt") as opened:
            record = json.loads(opened.metadata()["head"])
        choice = HeadChoice.model_validate(record["choice"])
        registry.check_imported(choice.name, model.name)
        labels = [Label(*label) for label in record["labels"]]
        reads = issubclass(registry.find(choice.name, Head, model.name), InputHead)
        own = network(record["frozen"]) if reads else None
        transe = model.file(_TRANSE) if record["transe"] else None
        setup = Setup(record["width"], labels, transe, own)
        head = registry.build(choice.name, Head, choice.model_extra or {}, setup)
        head.load_state_dict(load_file(file))
    except InputError:
        raise
    except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"{file} is damaged or missing. Restore it from its source.") from error
    return head.eval(), own
