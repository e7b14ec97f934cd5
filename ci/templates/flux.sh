#!/usr/bin/env bash
# gamut build site.toml && flux batch [--nodes=N] flux.sh site.toml [--accept accept.toml]
# Add your site's queue and bank. After a time limit, the same command with --resume goes on.
# flux: --job-name=gamut
# flux: --nodes=2
# flux: --exclusive
# flux: --time-limit=2h
# flux: --output=gamut-{{id}}.out
set -euo pipefail

# A batch job has one broker on each node.
exec gamut run --nodes "$(flux getattr size)" "$@"
