#!/usr/bin/env python3
"""Prints the default baseline over and over as one results.json, until it has a million cases."""

import gzip
import itertools
import json
from pathlib import Path

baseline = Path(__file__).resolve().parents[2] / "results" / "baselines" / "default.json.gz"
run = json.loads(gzip.decompress(baseline.read_bytes()))
configurations, cases = [], 0
for number, each in enumerate(itertools.cycle(run["configurations"])):
    if cases >= 1_000_000:
        break
    configurations.append({**each, "id": f"{number}-{each['id']}"})
    cases += len(each["cases"])
print(json.dumps({**run, "configurations": configurations}))
