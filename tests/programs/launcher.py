#!/usr/bin/env python3
"""A fake launcher. Its file name makes it jsrun, PALS's mpiexec, or a PMI that never answers.

It refuses what their guides do not describe, and has Hydra start the ranks. It shows that Gamut's command
lines are well formed and that the environment arrives, and nothing about the real launchers.
"""

import argparse
import os
import socket
import subprocess
import sys
from pathlib import Path


def by_hydra(ranks, command, environment, rank, local_rank):
    name = f'export {rank}=$PMI_RANK {local_rank}=$MPI_LOCALRANKID; exec "$@"'
    os.execvpe("mpirun.mpich", ["mpirun.mpich", "-n", ranks, "sh", "-c", name, "sh", *command], environment)


parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("command", nargs=argparse.REMAINDER)
bare = {"PATH": os.environ["PATH"]}
match Path(sys.argv[0]).name:
    case "jsrun":
        for option in ("nrs", "rs_per_host", "cpu_per_rs", "gpu_per_rs", "bind", "np"):
            parser.add_argument(f"--{option}", required=True)
        parser.add_argument("--env", action="append", default=[])
        given = parser.parse_args()
        passed = bare | {name: os.environ[name] for name in given.env}
        by_hydra(given.np, given.command, passed, "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_LOCAL_RANK")
    case "mpiexec":
        parser.add_argument("--version", action="version", version="mpiexec version 1.2.12")
        parser.add_argument("--envall", action="store_true")
        parser.add_argument("--no-transfer", action="store_true")
        parser.add_argument("-n", required=True)
        parser.add_argument("--ppn", required=True)
        given = parser.parse_args()
        by_hydra(
            given.n, given.command, os.environ if given.envall else bare, "PALS_RANKID", "PALS_LOCAL_RANKID"
        )
    case _:
        parser.add_argument("-n", type=int)
        given = parser.parse_args()
        _ours, theirs = socket.socketpair()
        pmi = os.environ | {"PMI_FD": str(theirs.fileno()), "PMI_SIZE": str(given.n)}
        ranks = [
            subprocess.Popen(given.command, env=pmi | {"PMI_RANK": str(rank)}, pass_fds=[theirs.fileno()])
            for rank in range(given.n)
        ]
        sys.exit(max(abs(rank.wait()) for rank in ranks))
