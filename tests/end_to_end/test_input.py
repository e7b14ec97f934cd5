"""Input that is large, deep or unusual."""

import gzip
import os
from pathlib import Path

import pytest
from conftest import GAMUT, SOURCE, need, need_programs, shell

CASE = "pingpong/offsets/host_to_host"
MPICH = 'mpicxx = "mpicxx.mpich"\n'
NO_DEVICE = 'device = "none"\n'


@pytest.fixture(autouse=True)
def in_own_folder(gamut, monkeypatch):
    need_programs("mpicxx.mpich")
    monkeypatch.chdir(gamut.folder)


def test_bisect_reads_what_env_and_export_print(gamut):
    gamut.write(MPICH, run=NO_DEVICE)
    Path("good").write_text("OPTS=-x #1\n")
    Path("bad").write_text('declare -x OLDPWD\nOPTS=-x #2\ndeclare -x A="say \\"hi\\""\n')
    script = """[ "$OPTS $A" != '-x #2 say "hi"' ]"""
    words = ["--good-env", "good", "--bad-env", "bad", "--confidence", "0", "--", "sh", "-c", script]
    ran = shell(GAMUT, "bisect", gamut.matrix, *words)
    assert (ran.returncode, ran.stdout[:19]) == (0, "# Of 2 differences,"), ran.stderr


def test_toml_that_nests_by_dotted_keys_is_refused(gamut):
    key = ".".join("a" * 800)
    gamut.matrix.write_text("a = [\n" + f"{{ {key} = [\n" * 120 + "]}\n" * 120 + "]\n")
    ran = shell(GAMUT, "list", gamut.matrix)
    assert (ran.returncode, "matrix.toml:2: nested deeper than the limit" in ran.stderr) == (2, True)


def test_results_with_too_many_cases_are_refused_before_they_fill_the_memory():
    case = b'{"name":"a/b","suite":"a","verdict":"pass","expected":true},'
    head = b'{"schema":1,"configurations":[{"id":"a","device":"none","cases":['
    # The members of a gzip file are read as one text.
    members = [gzip.compress(head), gzip.compress(case * 100_000) * 200, gzip.compress(case[:-1] + b"]}]}")]
    Path("many.json.gz").write_bytes(b"".join(members))
    limit = 'ulimit -v 1000000 && exec "$@"'
    # A sanitizer reserves more than that at its start.
    limited = ["sh", "-c", limit, "sh"] if shell("sh", "-c", limit, "sh", GAMUT, "help").stdout else []
    ran = shell(*limited, GAMUT, "compare", "many.json.gz", "many.json.gz")
    assert ran.returncode == 2
    assert "many.json.gz:1: it has more than the limit of 2000000 cases" in ran.stderr


def test_the_log_of_watch_keeps_the_start_and_the_end_of_a_flood(gamut):
    gamut.write(MPICH, run=NO_DEVICE)
    script = "echo first; yes $(printf %0999d 0) | head -n 5000; echo last"
    ran = shell(GAMUT, "watch", gamut.matrix, "-n", "1", "--out", gamut.out, "--", "sh", "-c", script)
    log = (gamut.out / "watch" / "1" / "output.log").read_text()
    assert len(ran.stdout) > 5_000_000
    assert len(log) <= 1 << 20
    assert (log[:6], "lines are left out" in log, log[-5:]) == ("first\n", True, "last\n")


@pytest.mark.parametrize(
    ("start", "end"), [("a\rb\r", "\r"), ("a\r\nb\r\n", "\r\n"), ("a\n1%\r2%\rb\n", "\n")]
)
def test_diagnose_numbers_lines_whatever_ends_them(start, end):
    message = (SOURCE / "tests" / "logs" / "ucx-memlock.log").read_text().strip()
    Path("log").write_bytes((start + message + end).encode())
    assert "line 3" in shell(GAMUT, "diagnose", "log").stdout


def test_bisect_over_modules_says_that_the_failure_is_a_known_defect(gamut, injector):
    need(Path("/usr/share/modules/init/bash").exists(), "environment-modules")
    Path("known.toml").write_text(
        f'[[known_issue]]\ncases = "{CASE}"\nverdict = "fail"\nsymptom = "bytes wrong"\n'
        'reason = "It is injected."\nupstream = "none"\nwhen = { stack = "s0" }\n'
    )
    gamut.write(MPICH, run=NO_DEVICE + 'known_issues = ["known.toml"]')
    Path("modules/fault").mkdir(parents=True)
    Path("modules/fault/1").write_text("#%Module\nsetenv IDLE 1\n")
    Path("modules/fault/2").write_text(
        f"#%Module\nsetenv LD_PRELOAD {injector}\nsetenv GAMUT_INJECT corrupt:{CASE}\n"
    )
    env = {**os.environ, "MODULEPATH": str(gamut.folder / "modules")}
    words = ["--modules", "fault/1", "fault/2", "--filter", CASE, "--confidence", "0"]
    ran = shell(GAMUT, "bisect", gamut.matrix, *words, env=env)
    assert ran.returncode == 3
    assert "the ends differ only in known defects; to seek one, add --strict" in ran.stderr
