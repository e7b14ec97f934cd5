#!/usr/bin/env python3
"""Shows that the sample of the suite `generated` has each pair of features for each call.

The pairs are counted from the operations that the generator made, and not from those that it meant to make.
The exit status is 1 if a pair is missing. GAMUT_SEED chooses another sample.
"""

import argparse
import json
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
# An operation with one of these features moves no data, so it says nothing about a pair of other features.
MOVE_NOTHING = {"count=zero", "peer=null"}

Pair = frozenset[str]


def axis_of(feature: str) -> str:
    return feature.partition("=")[0]


def wanted_pairs(case: dict[str, Any]) -> set[Pair]:
    impossible = {frozenset(pair) for pair in case["impossible"]}
    pairs = combinations(case["features"], 2)
    return {frozenset((one, other)) for one, other in pairs if axis_of(one) != axis_of(other)} - impossible


def covered_pairs(case: dict[str, Any]) -> set[Pair]:
    covered: set[Pair] = set()
    for operation in case["operations"]:
        features = set(operation) & set(case["features"])
        pairs = map(frozenset, combinations(features, 2))
        covered.update(pair for pair in pairs if features & MOVE_NOTHING <= pair)
    return covered


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="Gamut's build folder")
    parser.add_argument("--verbose", action="store_true", help="print a line for each case")
    arguments = parser.parse_args()
    tool = arguments.build / "libexec" / "programs"
    if not tool.exists():
        parser.error(f"{tool} is missing; build Gamut, or name its build folder with --build")
    lines = subprocess.run([tool, "features", "{}"], capture_output=True, text=True, check=True).stdout
    cases = [json.loads(line) for line in lines.splitlines()]
    all_wanted = all_missing = 0
    for case in cases:
        wanted = wanted_pairs(case)
        missing = wanted - covered_pairs(case)
        all_wanted += len(wanted)
        all_missing += len(missing)
        if arguments.verbose or missing:
            print(f"{case['case']}: {len(wanted - missing)} of {len(wanted)} pairs")
        for pair in sorted(map(sorted, missing)):
            print("  missing:", " with ".join(pair))
    operations = sum(len(case["operations"]) for case in cases)
    print(
        f"{operations:,} operations in {len(cases)} cases cover "
        f"{all_wanted - all_missing:,} of {all_wanted:,} pairs of features."
    )
    return 1 if all_missing or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
