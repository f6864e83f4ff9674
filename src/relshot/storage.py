"""The saved extractor: a zip of JSON and safetensors. Nothing in it is ever executed."""

import io
import json
import zipfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO, Any, get_type_hints

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load as load_arrays
from safetensors.numpy import save as save_arrays

from relshot.documents import Document
from relshot.errors import InputError
from relshot.files import DAMAGED_ZIP
from relshot.fitted import Fitted
from relshot.formats import jsonl
from relshot.schema import Schema, as_schema

FORMAT_VERSION = 3

_MANIFEST, _ARRAYS, _EXAMPLES = "manifest.json", "arrays.safetensors", "examples.jsonl"


@dataclass(frozen=True)
class Saved:
    """What an extractor was made from. Every format version holds all of it."""

    model: str
    fingerprint: str
    window: int
    schema: Schema
    terms: dict[str, list[str]]
    examples: list[Document]


def packed(saved: Saved, fitted: Fitted) -> bytes:
    arrays: dict[str, Any] = {}
    values: dict[str, Any] = {}
    for part in fields(Fitted):
        for field in fields(held := getattr(fitted, part.name)):
            value = getattr(held, field.name)
            is_array = isinstance(value, np.ndarray)
            (arrays if is_array else values)[f"{part.name}.{field.name}"] = value
    manifest = {
        "format": "relshot-extractor",
        "version": FORMAT_VERSION,
        "model": {"name": saved.model, "fingerprint": saved.fingerprint},
        "window": saved.window,
        "schema": {label: spec.model_dump() for label, spec in saved.schema.items()},
        "terms": saved.terms,
        "fitted": values,
    }
    examples = io.BytesIO()
    try:
        jsonl.write(saved.examples, examples)
    except TypeError as error:
        raise InputError(
            f"An example has a field that JSON cannot hold ({error}). Convert or remove it."
        ) from error
    members = {
        _MANIFEST: json.dumps(manifest, indent=1).encode(),
        _ARRAYS: save_arrays({name: np.ascontiguousarray(a) for name, a in arrays.items()}),
        _EXAMPLES: examples.getvalue(),
    }
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():  # undated, so equal extractors give equal files
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return stream.getvalue()


def load(stream: IO[bytes], path: Path) -> tuple[Saved, Fitted | None]:
    """An older version's weights are of no use, and have to be fitted again."""
    try:
        with zipfile.ZipFile(stream) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if (version := manifest["version"]) <= FORMAT_VERSION:
                fitted = _fitted(manifest, archive) if version == FORMAT_VERSION else None
                return _saved(manifest, archive, path), fitted
    except (*DAMAGED_ZIP, SafetensorError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path}: this file is damaged, or is not a saved extractor. "
            "Copy it again, or make it anew with `relshot fit`."
        ) from error
    raise InputError(
        f"{path}: this extractor has the newer format version {version}, and this relshot reads "
        f"up to {FORMAT_VERSION}. Upgrade relshot."
    )


def _fitted(manifest: dict[str, Any], archive: zipfile.ZipFile) -> Fitted:
    values = manifest["fitted"] | load_arrays(archive.read(_ARRAYS))
    parts = {
        name: kind(**{field.name: values[f"{name}.{field.name}"] for field in fields(kind)})
        for name, kind in get_type_hints(Fitted).items()
    }
    return Fitted(**parts)


def _saved(manifest: dict[str, Any], archive: zipfile.ZipFile, path: Path) -> Saved:
    return Saved(
        model=str(manifest["model"]["name"]),
        fingerprint=str(manifest["model"]["fingerprint"]),
        window=int(manifest["window"]) if manifest["version"] >= 3 else 1,
        schema=as_schema(manifest["schema"]),
        terms=manifest["terms"],
        examples=[
            Document.from_dict(json.loads(line), origin=f"{path}, example {number}")
            for number, line in enumerate(archive.read(_EXAMPLES).splitlines(), start=1)
        ],
    )
