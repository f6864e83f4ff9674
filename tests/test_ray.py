"""A real Ray on the loopback interface."""

import json
import os
import pickle
import signal
import socket
import subprocess
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from conftest import TABLE, command, marked, run, write_lines

from relshot import Extractor, read, write
from relshot.formats import shards
from relshot.integrations.ray import Extract, private_start


def records(count):
    texts = [f"Aspirin relieves headache on day {n}. Codeine causes nausea." for n in range(count)]
    given = marked("Ibuprofen treats fever.", "Ibuprofen", "fever", ward=[1, "a"])
    return [{"text": texts[0]}, given, {"id": "bad", "text": 7}, *({"text": t} for t in texts[1:])]


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    Extractor.fit(read(TABLE), model="small").save(
        path := tmp_path_factory.mktemp("x") / "x.relshot"
    )
    return path


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("RAY_USAGE_STATS_ENABLED", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"):
            patch.setenv(name, "0")
        with private_start():
            from ray.cluster_utils import Cluster

            node = {"num_cpus": 1, "object_store_memory": 200 << 20}
            own = Cluster(True, head_node_args=node | {"include_dashboard": False})
            own.add_node(**node)
            own.wait_for_nodes()
        assert own.address.startswith("127.")
        yield own
        own.shutdown()


def workers(cluster):
    """The actors that this cluster's nodes have started."""
    nodes = cluster.list_all_nodes()
    for raylet in (node.all_processes["raylet"][0].process.pid for node in nodes):
        tasks = Path(f"/proc/{raylet}/task").glob("*/children")
        for child in (pid for task in tasks for pid in task.read_text().split()):
            if b"ray::MapWorker" in Path(f"/proc/{child}/cmdline").read_bytes():
                yield int(child)


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds the workers in /proc")
def test_two_nodes_and_a_killed_worker_give_the_local_result(cluster, quick, tmp_path):
    source = write_lines(tmp_path / "in.jsonl", *records(400))
    arguments = ["extract", source, "--extractor", quick]
    on_ray = [*arguments, "--engine", "ray", "--address", cluster.address, "-o", tmp_path / "out"]
    process = subprocess.Popen(command(*on_ray), stderr=subprocess.PIPE, text=True)
    killed = None
    while not killed:
        assert process.poll() is None, process.communicate()[1]
        done = sum(file.read_bytes().count(b"\n") for file in tmp_path.glob(".*.resume"))
        if done > 20 and len(alive := list(workers(cluster))) == 2:
            assert done < 400
            os.kill(killed := alive[-1], signal.SIGKILL)
        time.sleep(0.02)
    errors, local = process.communicate(timeout=200)[1], run(*arguments)
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == [local.stdout]
    assert process.returncode == 2 and errors.splitlines()[-1] == local.stderr.splitlines()[-1]


def test_the_class_keeps_every_row_and_column(cluster, quick):
    import ray

    rows = [{"text": text, "n": n} for n, text in enumerate(["Aspirin relieves headache.", None])]
    with ray.init(cluster.address, log_to_driver=False):
        dataset = ray.data.from_items(rows, override_num_blocks=1).map_batches(
            Extract, fn_constructor_args=(Extractor.load(quick),), batch_size=None
        )
        good, bad = sorted(dataset.take_all(), key=lambda row: row["n"])
    [expected] = Extractor.load(quick).extract(rows[0]["text"])
    assert good["relations"] == expected.to_dict()["relations"] != [] and good["error"] is None
    assert "has no text" in bad["error"] and bad["relations"] == []


def test_a_local_ray_writes_parquet_shards(quick, tmp_path):
    source = write_lines(tmp_path / "in.jsonl", *records(3))
    arguments = ["extract", source, "--extractor", quick]
    result = run(
        *arguments, "--engine", "ray", "--to", "parquet", "-o", tmp_path / "out", "--threads", 1
    )
    rows = pq.read_table(tmp_path / "out").to_pylist()
    local = [json.loads(line) for line in run(*arguments).stdout.splitlines()]
    assert result.returncode == 2 and len(rows) == 5
    for name in ("id", "relations", "error"):
        assert [row[name] for row in rows] == [own.get(name) for own in local]
    assert json.loads(rows[1]["extra"]) == {"ward": [1, "a"]}


def test_given_entities_survive_either_batch_format(quick):
    import pyarrow as pa

    table = pa.Table.from_pylist([marked("Ibuprofen treats fever.", "Ibuprofen", "fever")] * 2)
    arrays = {name: table[name].to_numpy(zero_copy_only=False) for name in table.column_names}
    results = [Extract(quick, threshold=0)(batch) for batch in (table, table.to_pandas(), arrays)]
    first, *others = (result.to_pylist() for result in results)
    assert others == [first] * 2 and len(first[1]["relations"]) == 2
    assert first[0]["original_entities"] == table["entities"][0].as_py()


@pytest.mark.parametrize("to", ["jsonl-shards", "parquet-shards"])
def test_shards_read_back_whole(tmp_path, monkeypatch, to):
    monkeypatch.setattr(shards, "DOCUMENTS", 2)
    given = [marked(f"A {n} B", "A:x", "B", relations=[(0, "r", 1)], id=str(n)) for n in range(5)]
    write(given, tmp_path / "out", to=to)
    assert len(list((tmp_path / "out").iterdir())) == 3
    back = [(d.id, d.text, d.entities, d.links()) for d in read(tmp_path / "out")]
    assert back == [(d.id, d.text, d.entities, d.links()) for d in read(given)]


def test_an_extractor_crosses_to_another_process_as_its_file(quick):
    assert bytes(pickle.loads(pickle.dumps(Extractor.load(quick)))) == quick.read_bytes()


def test_an_address_without_a_cluster_is_refused_at_once(quick):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        result = run(
            "extract", TABLE, "--extractor", quick, "--engine", "ray", "--address", address
        )
    assert result.returncode == 2 and "Cannot reach Ray" in result.stderr
