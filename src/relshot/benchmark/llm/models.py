"""Language models at temperature 0, on this machine or at an address, with their replies kept."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import urllib3

from relshot.encoding.models import CONFIG, resolve
from relshot.errors import InputError, ModelError, quoted, require_extra
from relshot.files import cache_folder, replacing

KEY = "RELSHOT_LLM_KEY"
"""The variable with the API key. No other is read, so no key goes to a host it was not set for."""
_ANSWER_TOKENS = 32
_RETRIES = urllib3.Retry(
    total=8,
    connect=2,
    redirect=False,
    allowed_methods=None,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=1,
    raise_on_status=False,
)


class Reply(NamedTuple):
    text: str
    version: str


class LanguageModel(Protocol):
    @property
    def identity(self) -> str: ...

    def __call__(self, prompt: str) -> Reply: ...


def language_model(name: str, address: str | None, device: str, threads: int) -> LanguageModel:
    return Remembered(Remote(name, address) if address else Local(name, device, threads))


@dataclass(frozen=True)
class Remembered:
    model: LanguageModel

    @property
    def identity(self) -> str:
        return self.model.identity

    def __call__(self, prompt: str) -> Reply:
        key = hashlib.sha256(json.dumps([self.identity, prompt]).encode()).hexdigest()
        if (file := cache_folder() / "replies" / f"{key}.json").exists():
            return Reply(*json.loads(file.read_bytes()))
        reply = self.model(prompt)
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as stream:
            stream.write(json.dumps(reply).encode())
        return reply


class Remote:
    """An OpenAI-compatible server. Rate limits and its own failures are retried."""

    def __init__(self, name: str, address: str) -> None:
        if not address.lower().startswith(("http://", "https://")):
            raise InputError(f"--address {quoted(address)}: write it as http://localhost:8000/v1.")
        self._name = name
        self._url = address.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self.identity = f"{name} at {self._url}"
        headers = {"Authorization": f"Bearer {key.strip()}"} if (key := os.getenv(KEY)) else {}
        self._pool = urllib3.PoolManager(headers=headers, retries=_RETRIES, timeout=120)

    def __call__(self, prompt: str) -> Reply:
        body = {"model": self._name, "messages": [{"role": "user", "content": prompt}]}
        try:
            response = self._pool.request(
                "POST", self._url, json=body | {"temperature": 0}, redirect=False
            )
        except urllib3.exceptions.HTTPError as error:
            raise self._failure(f"cannot be reached ({type(error).__name__})") from error
        if response.status != 200:
            said = quoted(response.data.decode(errors="replace"))
            raise self._failure(f"answered {response.status}, {said}")
        try:
            found = response.json()
            text = found["choices"][0]["message"]["content"]
            return Reply(str(text or ""), str(found.get("model", self._name)))
        except (ValueError, LookupError, TypeError) as error:
            raise self._failure("gave no chat completion") from error

    def _failure(self, what: str) -> ModelError:
        return ModelError(
            f"{self._url} {what}. Check --address, --llm and {KEY}. The replies so far are kept."
        )


class Local:
    """A Transformers model, from a folder or the hub. It is loaded for the first new prompt."""

    def __init__(self, name: str, device: str, threads: int) -> None:
        require_extra("train", "torch", "transformers")
        self._device, self._threads = device, threads
        if Path(name, CONFIG).is_file():
            files = sorted(file for file in Path(name).iterdir() if file.is_file())
            stamps = repr([(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files])
            self._source, self._revision = name, hashlib.sha256(stamps.encode()).hexdigest()
        else:
            found = resolve(name)
            self._source, self._revision = str(found.source), found.revision
        self.identity = f"{self._source}@{self._revision}"

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        import transformers

        from relshot.encoding.batched import find_device, silence_transformers
        from relshot.training.devices import uses_bf16

        silence_transformers()
        torch.set_num_threads(self._threads)
        device, source = find_device(self._device), self._source
        where: dict[str, Any] = {"revision": self._revision, "trust_remote_code": False}
        dtype = torch.bfloat16 if uses_bf16("auto", device) else torch.float32
        try:
            both = transformers.AutoConfig.from_pretrained(source, **where).is_encoder_decoder
            kind: Any = getattr(transformers, f"AutoModelFor{'Seq2Seq' if both else 'Causal'}LM")
            model = kind.from_pretrained(source, use_safetensors=True, dtype=dtype, **where)
            return transformers.AutoTokenizer.from_pretrained(source, **where), model.to(device)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"Cannot load {quoted(source)} as a language model ({quoted(str(error))}). "
                "Name one with safetensors weights, such as google/flan-t5-base."
            ) from error

    def __call__(self, prompt: str) -> Reply:
        tokenizer, model = self._loaded
        if chat := bool(tokenizer.chat_template):
            turns = [{"role": "user", "content": prompt}]
            prompt = tokenizer.apply_chat_template(
                turns, tokenize=False, add_generation_prompt=True
            )
        inputs = tokenizer(prompt, return_tensors="pt", add_special_tokens=not chat)
        size = inputs["input_ids"].shape[1]
        if size + _ANSWER_TOKENS > getattr(model.config, "max_position_embeddings", float("inf")):
            raise InputError(f"{self._source} cannot read {size:,} tokens. Use a longer model.")
        [ids] = model.generate(
            **inputs.to(model.device), do_sample=False, max_new_tokens=_ANSWER_TOKENS
        )
        new = ids if model.config.is_encoder_decoder else ids[size:]
        text = tokenizer.decode(new, skip_special_tokens=True).strip()
        return Reply(text if chat else text.partition("\n")[0], self.identity)
