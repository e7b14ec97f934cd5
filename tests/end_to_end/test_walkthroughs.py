"""Follows each walk-through of the manual as a reader would.

A `toml` block that starts with "# NAME" is saved as that file. In a `console` block, each line that starts
with "$ " is run. A command has to succeed unless `echo $?` follows it. The lines below a command have to
appear in its output in the same order, and "..." stands for any text. Other blocks are not run.
"""

import os
import re
import subprocess
from dataclasses import dataclass, field

import pytest
from conftest import GAMUT, SOURCE, need_programs, need_softgpu, with_slurm

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
SHOW_STATUS = "echo $?"


@dataclass
class Command:
    line: str
    shown: list[str] = field(default_factory=list)
    status: int = 0


def commands_of(block):
    commands = []
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        line, *shown = entry.splitlines()
        if line == SHOW_STATUS:
            commands[-1].status = int(*shown)
        else:
            commands.append(Command(line, shown))
    return commands


def check_output(shown, output):
    unread = iter(output.splitlines())
    for line in shown:
        if line.strip() in ("", "..."):
            continue
        pattern = re.compile(".*".join(map(re.escape, line.split("..."))))
        assert any(map(pattern.fullmatch, unread)), f"the page shows {line!r}, but the output is:\n{output}"


def follow(page, folder):
    """Returns the number of commands that it ran."""
    environment = {**os.environ, "PATH": f"{GAMUT.parent}:{os.environ['PATH']}"}
    count = 0
    for language, block in BLOCK.findall(page):
        if language == "toml" and block.startswith("# "):
            (folder / block.split()[1]).write_text(block)
        for command in commands_of(block) if language == "console" else []:
            ran = subprocess.run(
                ["bash", "-c", command.line],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=400,
            )
            assert ran.returncode == command.status, (
                f"the page gives the status {command.status} for {command.line}:\n{ran.stdout}"
            )
            check_output(command.shown, ran.stdout)
            count += 1
    return count


def walkthrough(name):
    return (SOURCE / "docs" / f"walkthrough-{name}.md").read_text()


def test_guarding_an_mpi_in_ci(gamut):
    need_softgpu()
    need_programs("micromamba", "mpicxx.openmpi")
    assert follow(walkthrough("ci"), gamut.folder) > 0


def test_accepting_a_cluster(gamut):
    need_programs("mpicxx.mpich")
    with_slurm("--help")  # This skips the test where the private Slurm cannot run.
    for name in ("ci", "tests"):
        (gamut.folder / name).symlink_to(SOURCE / name)
    assert follow(walkthrough("site"), gamut.folder) > 0


def test_a_run_that_broke_after_an_upgrade(gamut):
    need_softgpu()
    need_programs("micromamba")
    assert follow(walkthrough("upgrade"), gamut.folder) > 0


RIGHT_PAGE = """
```toml
# job.log
No space left on device
```

```console
$ gamut diagnose job.log
error: disk-...
...
    fix: ...
$ echo $?
1
```
"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("$?\n1", "$?\n0"),
        ("$ echo $?\n1\n", ""),
        ("error: disk-...", "error: disk"),
        ("error: disk-...\n...\n    fix: ...", "    fix: ...\nerror: disk-..."),
        ("diagnose job.log", "diagnose --no-such-flag job.log"),
        ("No space left on device", "Segmentation fault"),
    ],
)
def test_a_wrong_page_is_caught(tmp_path, right, wrong):
    assert follow(RIGHT_PAGE, tmp_path) == 1
    with pytest.raises(AssertionError, match="the page"):
        follow(RIGHT_PAGE.replace(right, wrong), tmp_path)
