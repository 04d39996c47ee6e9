"""What the benchmarks share: the measuring material, the peers, and a stopwatch for processes."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
TIMIT = SHARED / "data" / "timit_sample"
ALIGNCLI = [sys.executable, "-c", "from aligncli.cli import main; main()"]


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the peak over all of its processes, with shared pages counted once

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def run(*command, env=None) -> Cost:
    """Time a whole process. Exit code 1, for some failed inputs, shows in the coverage."""
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(list(map(str, command)), env=env, **quiet)
    finished = Event()

    def watch():
        nonlocal peak
        while not finished.wait(1):  # seldom, since it takes time from the work
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))

    Thread(target=watch, daemon=True).start()
    process.wait()
    finished.set()
    if process.returncode not in (0, 1):
        sys.exit(f"{command} ended with code {process.returncode}")
    return Cost(time.perf_counter() - started, peak / 1e9)


def tool(name: str, *arguments) -> str:
    command = [sys.executable, SHARED / name, *arguments]
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True
    ).stdout


def harder_cases(out: Path, seed: int = 0) -> Path:
    tool("tools/harder_cases.py", TIMIT, out, seed)
    return out


def boundary_error(reference: Path, hypothesis: Path) -> dict[str, dict[str, float]]:
    return json.loads(tool("tools/boundary_error.py", reference, hypothesis, "--json"))


def has_mfa() -> bool:
    return shutil.which("mfa") is not None


def mfa(corpus: Path, out: Path, one_file: Path | None = None) -> Cost:
    """The Montreal Forced Aligner on 2 cores, with a dictionary of just the corpus's words."""
    dictionary, model = out.with_suffix(".dict"), SHARED / "peers" / "mfa_librispeech.zip"
    dictionary.write_text(tool("peers/mfa_dictionary.py", corpus))
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS")}
    env["MFA_ROOT_DIR"] = str(out.parent / "mfa")
    if one_file:
        text = one_file.with_suffix(".txt")
        return run(
            "mfa", "align_one", one_file, text, dictionary, model, f"{out}.TextGrid", env=env
        )
    cost = run("mfa", "align", corpus, dictionary, model, out, "-j", 2, "--clean", env=env)
    if not any(out.rglob("*.TextGrid")):
        sys.exit(f"MFA wrote nothing for {corpus}")
    return cost
