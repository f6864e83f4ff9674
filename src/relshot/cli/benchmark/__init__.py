"""The `benchmark` commands."""

from typer import Typer

from relshot.cli.benchmark import episodes, speed, tables

app = Typer(no_args_is_help=True, help="Measure accuracy and speed, and rerun the papers' tables.")

for command in (episodes.episodes, episodes.cases, episodes.tsne, tables.table, speed.speed):
    app.command()(command)
