"""Runs that are killed, starved of disk or changed, and then resumed."""

import json
import os
import resource
import signal
import subprocess
import time

import pytest
from conftest import TABLE, command, marked, run, write_lines
from hypothesis import given
from hypothesis import strategies as st

from relshot import Document, Extractor, InputError, read
from relshot.journal import journalled

DRUGS = ("Aspirin", "Ibuprofen", "Codeine")


def records(count):
    texts = (f"{DRUGS[n % 3]} relieves headache on day {n}." for n in range(count))
    good = [marked(text, text.split()[0], "headache", ward={"n": 1.5}) for text in texts]
    return [
        *good[:2],
        {"id": "bad", "text": 7},
        {"text": "Codeine causes nausea. \ud83d"},
        *good[2:],
    ]


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    Extractor.fit(read(TABLE), model="small").save(
        path := tmp_path_factory.mktemp("x") / "x.relshot"
    )
    return path


def stopped(arguments, folder, lines, how=signal.SIGKILL):
    process = subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True)
    while sum(file.read_bytes().count(b"\n") for file in folder.glob(".*.resume")) < lines:
        assert process.poll() is None
        time.sleep(0.005)
    process.send_signal(how)
    return process.communicate()[1]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv.gz"])
def test_a_run_killed_twice_gives_the_bytes_of_a_whole_one(quick, tmp_path, name):
    source = write_lines(tmp_path / "in.jsonl", *records(500))
    arguments = ["extract", source, "--extractor", quick, "--threads", 1, "-o"]
    whole = run(*arguments, tmp_path / f"whole-{name}")
    stopped([*arguments, tmp_path / name], tmp_path, 30)
    assert "--resume" in stopped(
        [*arguments, tmp_path / name, "--resume"], tmp_path, 90, signal.SIGINT
    )
    assert not (tmp_path / name).exists()
    last = run(*arguments, tmp_path / name, "--resume", "--threads", 2)
    assert int(last.stderr.split("after document ")[1].split(".")[0]) >= 89
    assert (tmp_path / name).read_bytes() == (tmp_path / f"whole-{name}").read_bytes()
    assert last.returncode == whole.returncode == 2
    assert last.stderr.splitlines()[-1] == whole.stderr.splitlines()[-1]
    assert {file.name for file in tmp_path.iterdir()} == {"in.jsonl", name, f"whole-{name}"}


def test_a_full_disk_is_resumable_and_a_change_is_refused(quick, saved, tmp_path):
    source, out = write_lines(tmp_path / "in.jsonl", *records(100)), tmp_path / "out.jsonl"
    arguments = ["extract", source, "-o", out, "--resume", "--extractor"]

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9_000, 9_000))

    full = subprocess.run(
        command(*arguments, quick), capture_output=True, text=True, preexec_fn=small_disk
    )
    assert full.returncode == 2 and "Make room on its disk, then add --resume" in full.stderr
    [journal] = tmp_path.glob(".*.resume")
    kept, content = journal.read_bytes(), source.read_bytes()
    assert journal.stat().st_mode & 0o077 == 0

    assert "the extractor changed" in run(*arguments, saved).stderr
    source.write_bytes(content.replace(b"day 99", b"day 98"))
    refused = run(*arguments, quick, "--threshold", 0.9)
    assert refused.returncode == 2 and "the input and the options changed" in refused.stderr
    assert journal.read_bytes() == kept and not out.exists()

    source.write_bytes(content)
    assert "Resuming after" in run(*arguments, quick).stderr
    assert out.read_text() == run("extract", source, "--extractor", quick).stdout


def test_pipes_cannot_resume(quick):
    for place in (["-", "-o", "out.jsonl"], [TABLE], [TABLE, "-o", os.devnull]):
        assert (
            "--resume needs files"
            in run("extract", *place, "--extractor", quick, "--resume").stderr
        )


@given(cut=st.integers(0, 900), garbage=st.binary(max_size=30))
def test_a_journal_cut_anywhere_redoes_only_what_it_lost(tmp_path_factory, cut, garbage):
    out = tmp_path_factory.mktemp("journal") / "out.jsonl"
    documents = [Document.from_dict(own, default_id=n) for n, own in enumerate(records(4)[3:])]
    documents.append(Document.failed(InputError("no\ntext"), "line 4", 4))
    with pytest.raises(KeyboardInterrupt), journalled(out, {"input": "a"}, True) as journal:
        list(journal.through(iter(documents), iter))
        raise KeyboardInterrupt
    [file] = out.parent.iterdir()
    left = file.read_bytes()[:cut]
    file.write_bytes(left + b"\0" + garbage)
    redone = []
    with journalled(out, {"input": "a"}, True) as journal:
        results = list(journal.through(iter(documents), lambda rest: redone.extend(rest) or redone))
    assert results == documents and json.dumps([d.to_dict() for d in results])
    assert redone == documents[max(left.count(b"\n") - 1, 0) :]
    assert not any(out.parent.iterdir())


def test_two_runs_cannot_write_one_output(tmp_path):
    with journalled(tmp_path / "out", {}, False), pytest.raises(InputError, match="another run"):  # noqa: SIM117
        with journalled(tmp_path / "out", {}, True):
            pass
