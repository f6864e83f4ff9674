"""A run's documents on their way out: counted, and with the bad ones reported."""

import sys
from collections.abc import Callable, Iterable, Iterator

from relshot.cli import terminal
from relshot.documents import Document
from relshot.errors import InputError
from relshot.formats.writing import BINARY, Output

_SHOWN = 100  # bad documents; the output has them all
_HELD = 10_000  # A run that begins with this many bad documents goes ahead all the same.


class Tally:
    """Moves the progress bar by characters read."""

    def __init__(self, bar: Callable[[int, int], None], size: int) -> None:
        self._bar, self._size = bar, size
        self._characters = self.documents = self.relations = self.skipped = self.failed = 0

    def progress(self, done: int, _: int) -> None:
        self._bar(self._characters + done, self._size)

    def count(self, results: Iterable[Document]) -> Iterator[Document]:
        for document in _unless_all_bad(iter(results)):
            self._characters += len(document.text)
            self.progress(0, 0)
            self.documents += 1
            self.relations += len(document.relations)
            self.skipped += document.skipped_pairs
            if document.error:
                self.failed += 1
                for line in document.error.split("\n") if self.failed <= _SHOWN else ():
                    terminal.say(f"error: {line}")
            yield document

    def finish(self, *, always: bool = False) -> None:
        """Sum up, and exit with 2 if any document was bad."""
        summary = f"{counted(self.relations, 'relation')} in {counted(self.documents, 'document')}."
        summary += f" {self.skipped:,} pairs were too far apart to score." * bool(self.skipped)
        summary += f" {counted(self.failed, 'document')} failed." * bool(self.failed)
        if always or sys.stderr.isatty() or self.skipped or self.failed:
            terminal.say(summary)
        if self.failed:
            sys.exit(2)


def _unless_all_bad(documents: Iterator[Document]) -> Iterator[Document]:
    """With nothing to show for a run, it is refused, and an earlier output stays as it is."""
    held = []
    for document in documents:
        held.append(document)
        if not document.error or len(held) == _HELD:
            yield from held
            yield from documents
            return
    if held:
        raise InputError(*(str(document.error) for document in held))


def check_terminal(output: Output) -> None:
    if output.path is None and output.format in BINARY and sys.stdout.isatty():
        raise InputError(f"{output.format} is not text to show. Name a file with -o.")


def deliver(documents: Iterable[Document], output: Output) -> None:
    if output.path:
        output.write(documents).report(output.path)
    else:
        with terminal.pipe() as stream:
            output.write(documents, stream).report("The output")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
