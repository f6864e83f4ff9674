"""What a run tells its reader: the model card, and the curves as a table and a picture."""

import csv
import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from relshot.files import replacing
from relshot.markdown import escaped, table
from relshot.training.checkpoints import State
from relshot.training.folder import RECIPE, write_text
from relshot.training.masking import MLM
from relshot.training.trainer import Trainer
from relshot.training.updates import SHORTENED


def write_curves(state: State, folder: Path) -> None:
    columns = list(dict.fromkeys(["stage", "step", *(key for row in state.curves for key in row)]))
    writer = csv.DictWriter(text := io.StringIO(), columns)
    writer.writeheader()
    writer.writerows(state.curves)
    write_text(folder / "curves.csv", text.getvalue())

    series: dict[str, list[tuple[int, float]]] = {}
    for row in state.curves:
        for name in columns[2:]:
            if name in row and not name.endswith(SHORTENED):
                series.setdefault(f"{row['stage']}: {name}", []).append((row["step"], row[name]))
    if not series:
        return
    rows = -(-len(series) // 3)
    figure = Figure((12, 2.8 * rows), layout="constrained")
    for place, (title, points) in enumerate(series.items(), start=1):
        axes = figure.add_subplot(rows, 3, place, title=title, xlabel="step")
        means = [part.mean(axis=0) for part in np.array_split(points, min(len(points), 25))]
        axes.plot(*np.transpose(points), color="lightsteelblue", linewidth=0.7)
        axes.plot(*np.transpose(means), color="navy", marker=".")
    with replacing(folder / "curves.png") as stream:
        figure.savefig(stream, format="png")


def write_card(trainer: Trainer, state: State, folder: Path) -> None:
    recipe, network, validation = trainer.recipe, trainer.network, trainer.validation_shape
    source = Path(trainer.model.source)
    encoder = source.name if source.is_absolute() else trainer.model.source
    facts = [
        ("Method", recipe.name),
        ("Budget", recipe.budget),
        ("Encoder", f"{encoder} at {trainer.model.revision[:12]}"),
        ("Layers", str(network.transformer.config.num_hidden_layers)),
        ("Pairs", recipe.inputs.pairs),
        ("Seed", str(recipe.seed)),
        ("Steps", f"{state.done:,} in {state.seconds:,.0f} s"),
        ("Precision", f"{'bf16' if network.bf16 else 'fp32'} on {trainer.accelerator.device.type}"),
    ]
    if state.best_accuracy is not None:
        figure = f"{state.best_accuracy:.1f}% on {validation} episodes"
        facts.append(("Validation", f"{figure} at step {state.best_step:,}, which is the one kept"))
    data = [
        (use, pairs.name, f"{len(pairs):,}", str(len(pairs.labels) or ""))
        for use, pairs in trainer.data.uses().items()
    ]
    notes = [*trainer.notes]
    masks = any(isinstance(module, MLM) for module in trainer.modules)
    if masks and not network.has_language_head:
        notes.append("The checkpoint had no masked-language head, so a new one was trained.")
    if recipe.alignment.losses and not trainer.data.target:
        notes.append("There was no unlabelled text, so the alignment step was skipped.")
    if shortened := state.total(SHORTENED):
        notes.append(shortened_note(shortened, network.formatter.settings.max_tokens))
    uses = ["relshot benchmark episodes --model FOLDER"]
    if trainer.head.metric:
        uses.insert(0, "relshot extract report.txt --examples examples.csv --model FOLDER")
    sections = [
        f"# {escaped(recipe.name)}",
        "A pair encoder for few-shot relation extraction in English, trained with relshot.",
        "\n".join(["```", *uses, "```"]),
        table(("Setting", "Value"), [list(map(escaped, row)) for row in facts]),
        table(("Use", "Data", "Pairs", "Relations"), [list(map(escaped, row)) for row in data]),
        *map(escaped, notes),
        f"`{RECIPE}` repeats the run and `curves.csv` has each step. `seen.safetensors` holds a "
        "digest of each sentence above, not its text, so that a benchmark can flag a leak. The "
        "licences of the encoder and the data apply.",
    ]
    write_text(folder / "README.md", "\n\n".join(sections) + "\n")


def shortened_note(count: int, max_tokens: int) -> str:
    return (
        f"{count:,} training inputs were shortened to the {max_tokens} tokens around their "
        "entities; inputs.max_tokens sets that."
    )
