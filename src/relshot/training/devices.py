"""Where a run computes: the device, its precision, and any further processes."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from accelerate import Accelerator
from torch import distributed, multiprocessing

from relshot.errors import InputError, RelshotError

logger = logging.getLogger(__name__)


def uses_bf16(precision: str, device: torch.device) -> bool:
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16")
    if precision == "bf16" and not native:
        logger.warning("This processor only emulates bf16, which is many times slower than fp32.")
    return precision == "bf16" or (precision == "auto" and bool(native))


def accelerator_on(device: torch.device) -> Accelerator:
    """The network applies mixed precision itself, so that the losses stay in float32."""
    return Accelerator(cpu=device.type == "cpu", mixed_precision="no")


@contextmanager
def helped(
    work: Callable[[], object], processes: int, device: torch.device, threads: int
) -> Iterator[None]:
    """Make this process the first of a group on one machine, in which the others run `work`."""
    if device.type == "cuda" and processes > (count := torch.cuda.device_count()):
        raise InputError(f"--processes {processes}: each needs a GPU, and there are {count}.")
    threads = max(1, threads // processes)
    torch.set_num_threads(threads)
    if processes == 1:
        yield
        return
    with TemporaryDirectory() as scratch:
        group = (Path(scratch, "group").as_uri(), processes, device.type, threads)
        helpers = multiprocessing.start_processes(  # type: ignore[attr-defined, no-untyped-call]
            _help, (work, *group), processes - 1, join=False, daemon=True
        )
        try:
            _join(0, *group)
            yield
            distributed.destroy_process_group()
        finally:
            for process in helpers.processes:
                process.kill()


def _help(number: int, work: Callable[[], object], *group: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    logging.disable()  # The first process says all that there is to say.
    _join(number + 1, *group)  # type: ignore[arg-type]
    with suppress(RelshotError):
        work()


def _join(rank: int, address: str, size: int, device: str, threads: int) -> None:
    """The processes meet in a private folder, and talk over the loopback interface alone."""
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    os.environ.update(GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), OMP_NUM_THREADS=str(threads))
    os.environ.update(WORLD_SIZE=str(size), LOCAL_WORLD_SIZE=str(size))
    torch.set_num_threads(threads)
    backend = "nccl" if device == "cuda" else "gloo"
    distributed.init_process_group(backend, address, rank=rank, world_size=size)
