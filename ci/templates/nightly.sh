#!/usr/bin/env bash
# nightly.sh PREFIX FOLDER [FLAG]...: tests the newest releases with the Gamut in PREFIX, and fails if they are worse
# than the last good run, which FOLDER keeps. The first night has no baseline, so it fails on any failure that is not
# a known defect.
set -euo pipefail
prefix=$1 kept=$2
shift 2

run=("$prefix/bin/gamut" run "$prefix/share/gamut/matrices/newest.toml" --out gamut-results "$@")
if [[ -e $kept/results.json ]]; then
  "${run[@]}" --baseline "$kept/results.json"
else
  "${run[@]}"
fi
mkdir -p "$kept"
cp gamut-results/results.json "$kept/"
