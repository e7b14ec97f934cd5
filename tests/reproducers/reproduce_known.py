#!/usr/bin/env python3
"""Runs `gamut reproduce` on one failed case of each known defect that the given runs have seen.

Make the runs on this machine, and filter them to a case or two of each defect. Of several cases, the first
that has no other failure is taken. Prints a Markdown table, and the totals.
Exit status: 0 if a program was confirmed for each defect, otherwise 1.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Sighting:
    run: Path
    configuration: str
    case: str


@dataclass
class Outcome:
    is_confirmed: bool
    kind: str  # The program is "written" or "shrunk".
    lines: int
    seconds: float
    why_unconfirmed: str


def sightings_in(runs):
    """The first case of each defect. A launch that failed between cases serves only where no case did."""
    of_cases, of_launches = {}, {}
    for run in runs:
        for configuration in json.loads((run / "results.json").read_text())["configurations"]:
            for case in configuration["cases"]:
                defects = {failure.get("known_defect") for failure in case.get("failures", [])}
                # With a second cause in the case, the program might show that one.
                if len(defects) != 1 or not all(defects) or case["verdict"] == "blocked":
                    continue
                found = of_launches if case["name"].endswith("/launch") else of_cases
                found.setdefault(defects.pop(), Sighting(run, configuration["id"], case["name"]))
    return of_launches | of_cases


def reproduce(gamut, sighting, out):
    command = [gamut, "reproduce", sighting.run, sighting.case]
    command += ["--configuration", sighting.configuration, "--out", out]
    start = time.monotonic()
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    seconds = time.monotonic() - start
    # The folder may hold the files of an earlier call, which an error leaves as they are.
    if ended.returncode not in (0, 1):
        return Outcome(False, "", 0, seconds, ended.stderr.strip())
    facts = json.loads((out / "reproducer.json").read_text())
    why = facts.get("why_unconfirmed", "")
    return Outcome(facts["confirmed"], facts.get("program", ""), facts.get("lines", 0), seconds, why)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_totals(outcomes):
    confirmed = [outcome for outcome in outcomes if outcome.is_confirmed]
    in_time = [outcome for outcome in confirmed if outcome.seconds < 60]
    print(f"\n- Confirmed: {len(confirmed)} of {len(outcomes)} ({len(confirmed) / len(outcomes):.0%}).")
    print(f"- Confirmed in under a minute: {len(in_time)} ({len(in_time) / len(outcomes):.0%}).")
    for kind in ("", "written", "shrunk"):
        if lines := [outcome.lines for outcome in confirmed if kind in ("", outcome.kind)]:
            print(f"- Median lines of {len(lines)} {kind or 'confirmed'}: {statistics.median(lines):g}.")
    print(f"- Longest time: {max(outcome.seconds for outcome in outcomes):.0f} s.")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="the folder of a run")
    parser.add_argument("--gamut", default="gamut", help="the program (default: the one on PATH)")
    parser.add_argument("--defect", action="append", metavar="ID", help="only this defect; may be repeated")
    parser.add_argument(
        "--out", type=Path, default=Path("gamut-reproducers"), help="gets a folder for each defect"
    )
    arguments = parser.parse_args()
    for run in arguments.runs:
        if not (run / "results.json").is_file():
            parser.error(f"{run} has no results.json")
    sightings = sightings_in(arguments.runs)
    for unseen in set(arguments.defect or []) - set(sightings):
        parser.error(f"no case of the runs failed with only the defect {unseen}")
    if not sightings:
        parser.error("no case of the runs failed with a known defect")
    print_row("defect", "case", "configuration", "confirmed", "program", "lines", "seconds")
    print("|---" * 7 + "|")
    outcomes = []
    for defect in arguments.defect or sorted(sightings):
        seen = sightings[defect]
        outcome = reproduce(arguments.gamut, seen, arguments.out / defect)
        outcomes.append(outcome)
        verdict = "yes" if outcome.is_confirmed else "no: " + outcome.why_unconfirmed.partition("\n")[0]
        figures = [outcome.lines or "", f"{outcome.seconds:.0f}"]
        print_row(defect, seen.case, seen.configuration, verdict, outcome.kind, *figures)
    print_totals(outcomes)
    return 0 if all(outcome.is_confirmed for outcome in outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
