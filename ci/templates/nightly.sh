#!/usr/bin/env bash
# nightly.sh PREFIX FOLDER [FLAG]...: tests the newest releases with the Gamut in PREFIX, and fails if they are worse
# than the run that FOLDER keeps. The first night has nothing to be worse than, so it fails only if a stack is blocked.
set -euo pipefail
prefix=$1 kept=$2
shift 2

run=("$prefix/bin/gamut" run "$prefix/share/gamut/matrices/newest.toml" --out gamut-results "$@")
if [[ -e $kept/results.json ]]; then
  "${run[@]}" --baseline "$kept/results.json"
else
  "${run[@]}" || [[ $? -eq 1 ]]
  if grep -q '"blocked":"' gamut-results/results.json; then exit 1; fi
fi
mkdir -p "$kept"
cp gamut-results/results.json "$kept/"
