"""The command line: parse, call, print."""

import logging
import os
import signal
import sys
from types import FrameType

from relshot.cli import terminal
from relshot.cli.commands import app
from relshot.errors import RelshotError


def main() -> None:
    logger = logging.getLogger("relshot")
    logger.addHandler(terminal.Messages())
    logger.setLevel(logging.INFO)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    signal.signal(signal.SIGTERM, _stop)
    try:
        app(prog_name="relshot")
    except RelshotError as error:
        for line in str(error).split("\n"):
            terminal.say(f"error: {line}")
        sys.exit(2)
    except OSError as error:
        terminal.say(f"error: {error}. Check the disk's free space and the file's permissions.")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _stop(number: int, _: FrameType | None) -> None:
    sys.exit(128 + number)  # unwinds, so that a half-written file is removed
