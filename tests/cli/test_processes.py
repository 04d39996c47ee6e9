"""What only a real process shows: pipes, terminals, start-up and completion."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from subprocess import PIPE

import pytest

COMMAND = [sys.executable, "-c", "from aligncli.cli import main; main()"]
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and terminals")


def test_a_slow_pipe_is_answered_line_by_line_and_may_be_closed(example):
    audio = sorted(example.rglob("*.flac"))[0]
    row = {"audio_filepath": str(audio), "text": audio.with_suffix(".txt").read_text("utf-8")}
    command = [*COMMAND, "align", "-", "-", "--jobs", "2"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen(command, 0, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment) as run:
        for id in ("first", "señal"):
            run.stdin.write(json.dumps(row | {"id": id}).encode() + b"\n")
            assert json.loads(run.stdout.readline())["id"] == id
        run.stdout.close()
        run.stdin.write(json.dumps(row | {"id": "unread"}).encode() + b"\n")
        assert run.wait(30) == 141
        assert run.stderr.read() == b""  # which ends only once the workers have gone too


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_progress_bar_in_colour_unless_refused(no_color):
    script = "from aligncli.cli.progress import progress\nwith progress('Aligning', 2) as f: f()"
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "NO_COLOR": no_color}
    subprocess.run([sys.executable, "-c", script], stderr=terminal, env=environment, check=True)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
        while more := file.read(4096):
            shown += more
    assert b"Aligning" in shown and b"1/2" in shown
    assert bool(re.search(rb"\x1b\[3\d[;m]", shown)) == (not no_color)


def test_spawned_workers_give_the_same_and_leave_nothing_behind(example, cli, tmp_path):
    """As on macOS and Windows. A leaked semaphore would be reported on standard error."""
    setup = "from aligncli.runs import loop, workers; workers.CAN_FORK = False; "
    setup += "loop.BATCH_SECONDS = loop._SPAWN_SECONDS = 5; del workers.Threads; "
    command = [*COMMAND[:2], setup + COMMAND[2], "align", example, tmp_path, "-q", "--jobs", "2"]
    assert subprocess.run(command, check=True, capture_output=True).stderr == b""
    assert cli("align", example, tmp_path).stderr.startswith("4 already done")
    spawned = (tmp_path / "durations.jsonl").read_text("utf-8").splitlines()
    here = cli("align", example, "-", "--jobs", 1).stdout.splitlines()
    for line, printed in zip(spawned, here, strict=True):
        assert json.loads(line).items() < json.loads(printed).items()


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "align", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "--silence-label" in result.stdout and "typer" in imported
    assert not imported & {"torch", "numpy", "numba", "praatio"}


@pytest.mark.parametrize(
    ("typed", "offered"), [("ali", "align"), ("align a b --format sh", "short-textgrid")]
)
def test_shell_completion(typed, offered):
    words = {"COMP_WORDS": f"aligncli {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_ALIGNCLI_COMPLETE": "complete_bash"}
    result = subprocess.run(COMMAND, env=environment, capture_output=True, text=True)
    assert result.stdout.split() == [offered]


def test_the_version_is_printed_before_the_process_ends():
    assert subprocess.check_output([*COMMAND, "--version"], text=True) == version("aligncli") + "\n"


def test_training_needs_nowhere_to_keep_compiled_code(example, tmp_path):
    """As in a container whose packages and home are both read-only."""
    nowhere = "from numba.core.caching import CacheImpl; CacheImpl._locator_classes = []; "
    command = [*COMMAND[:2], nowhere + COMMAND[2], "train", example, tmp_path / "model"]
    subprocess.run([*command, "--effort", "0.01"], check=True)
    assert (tmp_path / "model").is_file()


def test_librosa_needs_nowhere_but_tmpdir_to_keep_compiled_code(example, tmp_path):
    """numba is left with the one cache that a program can name, and none is named."""
    named_only = (
        "from numba.core.caching import CacheImpl; del CacheImpl._locator_classes[1:]; "
        "assert 'UserProvided' in CacheImpl._locator_classes[0].__name__; "
    )
    command = [*COMMAND[:2], named_only + COMMAND[2], "resynth", example / "wind.flac", tmp_path]
    subprocess.run(command, check=True, env=os.environ | {"NUMBA_CACHE_DIR": ""})
    assert (tmp_path / "wind.wav").is_file()
