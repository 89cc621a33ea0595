"""Real processes that are interrupted, killed, short of disk or side by side."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import rfbook

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits"),
]

SCRIPT = Path(__file__).with_name("long_run.py")
PATIENCE = 300  # seconds; only a hang comes near it
REPLICATIONS = 16  # two experiments of eight


@contextmanager
def started(store, *options):
    with subprocess.Popen(
        [sys.executable, SCRIPT, store, *options],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # CI may ignore it
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def outcome(process):
    """The number of replications run, and the hash of the results."""
    output, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, errors) == (0, "")
    return output.count("."), output.strip(".\n")


def finished(store):
    with started(store) as process:
        return outcome(process)


def wait_for_entries(process, store, parts=()):
    """Wait until the store holds one whole result, and these numbered parts of another."""
    for _ in range(10 * PATIENCE):
        numbers = [path.stem.split("-")[2:] for path in store.glob("*.npz")]
        if sorted(numbers) == [[], *([str(part)] for part in parts)]:
            return
        assert process.poll() is None
        time.sleep(0.1)
    pytest.fail(f"the store holds {sorted(store.iterdir())}")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    count, bits = finished(tmp_path_factory.mktemp("unbroken"))
    assert count == REPLICATIONS
    return bits


def test_ctrl_c_does_not_wait_for_the_fit_and_keeps_finished_work(tmp_path, unbroken):
    with started(tmp_path, "stall=13") as process:
        assert process.stdout.readline().endswith("stalled\n")
        wait_for_entries(process, tmp_path)
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate(timeout=PATIENCE)[1]
    count, bits = finished(tmp_path)
    assert bits == unbroken and count <= 1 + 8


def test_kill_9_loses_only_the_group_in_hand(tmp_path, unbroken):
    with started(tmp_path, "stall=13", "eager=1") as process:
        assert process.stdout.readline().endswith("stalled\n")
        wait_for_entries(process, tmp_path, parts=range(5))
        process.kill()
    assert finished(tmp_path) == (2 + 3, unbroken)  # a check of each, then what was left
    assert len(list(tmp_path.iterdir())) == 2


def test_a_full_disk_stops_the_run_and_leaves_no_half_written_file(tmp_path, unbroken):
    with started(tmp_path, "limit=50000") as process:
        errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 1 and "cannot write to the store" in errors
    assert [path.suffix for path in tmp_path.iterdir()] == [".npz"]
    assert finished(tmp_path) == (1 + 8, unbroken)


def test_two_runs_share_a_store_and_a_third_mends_it(tmp_path, unbroken):
    options = ("gate=1", "eager=1")
    with started(tmp_path, *options) as first, started(tmp_path, *options) as second:
        assert first.stdout.readline() == second.stdout.readline() == "ready\n"
        for process in (first, second):
            print(file=process.stdin, flush=True)
        assert outcome(first)[1] == outcome(second)[1] == unbroken
    entry, _ = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    with started(tmp_path) as third:
        output, errors = third.communicate(timeout=PATIENCE)
    assert output == "." * (1 + 8) + unbroken + "\n" and "is damaged" in errors


def test_an_edited_helper_file_gives_the_new_result(tmp_path):
    script = (
        "from rfbook import Scenario, simulate; import helpers\n"
        "s = Scenario(lambda X: helpers.slope() * X[:, 0], normalize=False)\n"
        "print(simulate(s, None, 3, 2, 20, store='store')['mse', 'forest'].value)"
    )
    found = []
    for slope in (1, 4):
        (tmp_path / "helpers.py").write_text(f"def slope(): return {slope}")
        found.append(subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path))
    assert float(found[1]) == pytest.approx(16 * float(found[0]))


def test_nothing_needs_to_be_writable(tmp_path):
    package = tmp_path / "rfbook"
    shutil.copytree(Path(rfbook.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    # Permissions do not stop root, but a file where a folder should be stops everyone.
    for source in list(package.rglob("__init__.py")):
        source.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    before = set(tmp_path.rglob("*"))
    script = (
        "import rfbook; print(rfbook.__file__)\n"
        "print(rfbook.simulate(rfbook.Scenario('mars'), None, 3, 2, 20).summary())"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={"HOME": str(tmp_path / "home"), "PATH": os.environ["PATH"]},
        text=True,
    )
    assert str(package) in output and "relative_difference_pct" in output
    assert set(tmp_path.rglob("*")) == before
