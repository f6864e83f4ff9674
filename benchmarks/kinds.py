"""python -m benchmarks.kinds FILE: selection data where only the entities tell the relation.

Examples made from a database are like that: the sentence around them may say anything. The names
are model-written and the pairs model-labelled.
"""

import json
import random
from pathlib import Path

import typer

from recipes.builtin import grammar

_KINDS = {
    "mineral": "feldspar, gypsum, olivine, mica, pyrite, calcite, talc, garnet, bauxite, galena",
    "rock": "gneiss, shale, gabbro, marble, schist, tuff, dolerite, slate, chert, pumice",
    "bird": "plover, warbler, shrike, grebe, petrel, kestrel, bunting, ibis, nuthatch, tern",
    "tree": "alder, larch, hornbeam, rowan, acacia, spruce, aspen, teak, yew, sycamore",
    "habitat": "salt marsh, heath, tundra, fen, savanna, estuary, scrub, moorland, dune, steppe",
    "tool": "chisel, lathe, rasp, auger, mallet, plane, awl, trowel, hacksaw, vice",
    "trade": "cooper, joiner, mason, farrier, tanner, glazier, saddler, roofer, smith, potter",
}
_RELATIONS = (
    "mineral rock", "bird tree", "bird habitat", "tree habitat", "tool trade", "tool tree",
    "tool rock", "rock habitat",
)  # fmt: skip


def main(file: Path, size: int = 50) -> None:
    rng, lines = random.Random(0), []
    for number, record in enumerate(grammar.sentences(8 * size, ["it", "they"], ["this"])):
        relation, text, spans, end = number % len(_RELATIONS), "", [], 0
        names = [rng.choice(_KINDS[kind].split(", ")) for kind in _RELATIONS[relation].split()]
        step = rng.choice([1, -1])
        for name, entity in zip(names[::step], record["entities"], strict=False):
            text += record["text"][end : entity["start"]] + name
            spans.append((len(text) - len(name), len(text)))
            end = entity["end"]
        entities = [{"start": start, "end": stop} for start, stop in spans[::step]]
        relations = [{"head": 0, "tail": 1, "label": f"R{relation}"}]
        text += record["text"][end:]
        lines.append(json.dumps({"text": text, "entities": entities, "relations": relations}))
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
