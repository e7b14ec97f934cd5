#!/usr/bin/env python3
"""Runs each program of results/reproducers on each configuration of a run, and compares it with the cases.

Programs for device memory are left out, because `gamut reproduce` adapts them to a case and runs them.
A defect is confirmed where a case failed under a known issue that cites the program, and that fails too.
Prints a Markdown table. Exit status: 0 if every program that is cited was confirmed somewhere, otherwise 1.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "results" / "reproducers"
PROGRAMS = sorted(path for path in FOLDER.glob("*.c") if "<cuda_runtime.h>" not in path.read_text())
PATIENCE_SECONDS = "5"


def launcher_of(configuration):
    """The launch line of a case that did not pass, up to its number of ranks."""
    words = next(shlex.split(case["reproduce"]) for case in configuration["cases"] if "reproduce" in case)
    return words[: words.index("-n")]


def compiler_of(configuration, configurations):
    libmpi = Path(configuration["libmpi"])
    if libmpi.is_relative_to("/usr/lib"):
        return [f"mpicc.{configuration['mpi']}"]
    # Intel MPI's runtime has no headers, but MPICH's ABI.
    mpichs = [other for other in configurations if other["mpi"] == "mpich"]
    folders = (Path(owner["libmpi"]).parents[1] / "include" for owner in [configuration, *mpichs])
    headers = next(folder for folder in folders if (folder / "mpi.h").exists())
    return ["cc", f"-I{headers}", "-Wl,--no-as-needed", libmpi, f"-Wl,-rpath,{libmpi.parent}"]


def fails(program, compiler, launcher, folder):
    """None if the MPI lacks a call."""
    binary = folder / program.stem
    if subprocess.run([*compiler, "-w", program, "-o", binary], capture_output=True).returncode != 0:
        return None
    ranks = re.search(r"Ranks: (\d+)", program.read_text())[1]
    # Each rank has a limit too, since some outlive their launcher.
    limit = ["timeout", "-k", "3", PATIENCE_SECONDS]
    command = [*limit, *launcher, "-n", ranks, *limit, binary]
    return subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True).returncode != 0


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, help="the results.json of a run on this machine")
    parser.add_argument("programs", nargs="*", metavar="NAME", help="only these programs")
    arguments = parser.parse_args()
    results = arguments.results / "results.json" if arguments.results.is_dir() else arguments.results
    if not results.is_file():
        parser.error(f"there is no {results}")
    chosen = {Path(name).stem for name in arguments.programs}
    for unknown in chosen - {program.stem for program in PROGRAMS}:
        parser.error(f"results/reproducers has no {unknown}.c for host memory")
    configurations = [
        configuration
        for configuration in json.loads(results.read_text())["configurations"]
        if any("reproduce" in case for case in configuration["cases"])
    ]
    unconfirmed = 0
    print("| program | it and a case fail | only a case | only the program |\n|---|---|---|---|")
    for program in PROGRAMS:
        if chosen and program.stem not in chosen:
            continue
        stacks = {(True, True): [], (True, False): [], (False, True): []}
        for configuration in configurations:
            cited = any(program.name in case.get("known_issue", "") for case in configuration["cases"])
            with tempfile.TemporaryDirectory() as folder:
                compiler = compiler_of(configuration, configurations)
                failed = fails(program, compiler, launcher_of(configuration), Path(folder))
            stacks.get((cited, bool(failed)), []).append(configuration["stack"])
        unconfirmed += bool(stacks[True, False]) and not stacks[True, True]
        print("|", " | ".join([program.name, *map(", ".join, stacks.values())]), "|", flush=True)
    return 1 if unconfirmed else 0


if __name__ == "__main__":
    sys.exit(main())
