"""No secret reaches a file, wherever it came in, and withholding one changes no verdict."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest
from conftest import BUILD, GAMUT, SOURCE, Results, need_programs, shell

CASE = "pingpong/offsets/host_to_host"
MPICH = 'mpicxx = "mpicxx.mpich"\ntransports = "default"\n'
NO_DEVICE = 'device = "none"\n'


@pytest.fixture(autouse=True)
def in_own_folder(gamut, monkeypatch):
    need_programs("mpicxx.mpich")
    monkeypatch.chdir(gamut.folder)


def leaks(folder):
    """The files that hold a secret of these tests, each of which has 'hunter' in it."""
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    assert files
    return [file.name for file in files if b"hunter" in file.read_bytes()]


def test_secrets_of_the_shell_the_launcher_the_wrapper_and_the_loader(gamut):
    script = 'echo "error: $0 $1 $MYSQL_PWD $DBPASS $MIRROR $LD_TOKEN $VIA" >&2; shift; exec "$@"'
    wrapper = json.dumps(["sh", "-c", script, "--password=hunter-a<b_c", "hunter-job"])
    gamut.write(
        MPICH + 'env = { LD_TOKEN = "hunter-ld", LD_NOTE = "x:hunter-job" }',
        run=f'{NO_DEVICE}wrapper = {wrapper}\nlauncher_args = ["-genv", "VIA", "https://hunter-url@host/"]',
    )
    env = {
        "CI_JOB_TOKEN": "hunter-job",
        "MYSQL_PWD": "hunter-sql",
        "DBPASS": "hunter-db",
        "MIRROR": "https://hunter-mirror@host/",
    }
    results = gamut.run(CASE, status=1, env=env)
    launch = results.cases["pingpong/launch"]
    assert "error: --password=(withheld) (withheld) (withheld)" in launch["detail"]
    assert '--password="$PASSWORD" "$CI_JOB_TOKEN"' in launch["reproduce"]
    assert leaks(gamut.out) == []
    assert "hunter" not in gamut.last.stdout + gamut.last.stderr


def test_a_secret_that_is_also_an_ordinary_word_changes_nothing(gamut, broken_mpich):
    gamut.write(broken_mpich("pami:MPI_Init"), run=NO_DEVICE)
    words = ["pingpong", "default", "verdict", "mpirun", "symbol", "cudahook"]
    env = {f"CACHE_KEY_{number}": word for number, word in enumerate(words)}
    case = gamut.run(CASE, status=1, env=env).cases["pingpong/launch"]
    assert (case["verdict"], case["diagnoses"]) == ("noisy", ["pami-cudahook-missing"])
    assert Results(gamut.out).configurations[0]["id"] == "s0/default/mpirun/none"
    assert shell(GAMUT, "compare", gamut.out, gamut.out).returncode == 0
    assert gamut.run(CASE, options=["--resume"], status=1).cases[CASE]["verdict"] == "pass"


def test_plain_ctest_hands_the_ranks_their_secrets_and_saves_none(gamut):
    wrapper = ["sh", "-c", 'test ${#SITE_TOKEN} = 8 -a ${#0} = 16 && exec "$@"', "--token=hunter-b"]
    gamut.write(
        MPICH + 'env.SITE_TOKEN = "hunter-a"',
        run=f'{NO_DEVICE}suites = "pingpong"\nlevel = "smoke"\nwrapper = {json.dumps(wrapper)}',
    )
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(site NONE)\nenable_testing()\n"
        f'set(GAMUT_COMMAND "{GAMUT}")\ninclude("{SOURCE}/cmake/MatrixTests.cmake")\n'
    )
    cmake = Path(os.environ.get("GAMUT_CMAKE", shutil.which("cmake")))
    assert shell(cmake, "-B", "build", f"-DGAMUT_MATRIX={gamut.matrix}").returncode == 0
    ran = shell(cmake.with_name("ctest"), "--test-dir", "build", "--output-on-failure")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "pass" in [case["verdict"] for case in Results(Path("build/results")).cases.values()]
    assert leaks("build") == []
    assert "hunter" not in ran.stdout + ran.stderr
    alone = shell(GAMUT, "work", next(Path("build/results/jobs").iterdir()))
    assert (alone.returncode, "needs a secret" in alone.stderr) == (2, True)


def test_the_arguments_of_a_watched_command(gamut):
    gamut.write(MPICH, run=NO_DEVICE)
    words = ["--password=hunter-a", "--api-key", "hunter-b", "MY_TOKEN=hunter-c", "--pass=zq9"]
    command = ["sh", "-c", 'echo "error: $*" >&2; exit 1', "sh", *words]
    assert shell(GAMUT, "watch", gamut.matrix, "--out", gamut.out, "--", *command).returncode == 1
    case = Results(gamut.out).cases["watch/sh"]
    assert '--api-key "$API_KEY" MY_TOKEN="$MY_TOKEN" --pass="$PASS"' in case["reproduce"]
    assert "--pass=(withheld)" in case["output"][0]
    assert leaks(gamut.out) == []


def test_a_bug_report_names_no_secret_user_host_or_job(gamut):
    gamut.write(MPICH, run=NO_DEVICE)
    Path("good").write_text("A=0\n")
    Path("bad").write_text("A=1\n")
    home = gamut.folder / "ada's home"
    home.mkdir()
    uuid = "GPU-0a1b2c3d-1111-2222-3333-444455556666"
    (home / "app").write_text(
        f'echo "error: $1 $USER on $(uname -n) in $PBS_ACCOUNT, $FLUX_JOB_ID, {uuid}" >&2; exit $A'
    )
    cache = os.environ.get("GAMUT_CACHE", str(BUILD / "cache"))
    env = {**os.environ, "HOME": str(home), "GAMUT_CACHE": cache, "USER": "lovelace"}
    env |= {"PBS_ACCOUNT": "csc999", "FLUX_JOB_ID": "f4Xk9q"}
    words = ["--good-env", "good", "--bad-env", "bad", "--confidence", "0", "--harmless", "error"]
    command = ["sh", home / "app", "--token=hunter-a"]
    ran = shell(GAMUT, "bisect", gamut.matrix, *words, "--", *command, env=env)
    assert ran.returncode == 0, ran.stderr
    assert leaks("gamut-bisect") == []
    report = Path("gamut-bisect/bisect.md").read_text()
    assert "$USER on $HOSTNAME in $ACCOUNT, $JOB_ID, $GPU_UUID" in report
    assert f" {socket.gethostname()} " not in report
    assert "ada" not in report.replace(str(SOURCE), "")
    reproducer = report.split("## Reproducer")[1].split("```")[1]
    assert shell("sh", "-c", reproducer, env=env).returncode == 1


def test_a_compilers_complaint(gamut):
    Path("broken.h").write_text("#ifdef __PIC__\n#ifndef __PIE__\nint number = MY_TOKEN;\n#endif\n#endif\n")
    flags = ["-DMY_TOKEN=hunter_two", "-include", str(gamut.folder / "broken.h"), "-Wfatal-errors"]
    gamut.write(MPICH + f"cxxflags = {json.dumps(flags)}", run=NO_DEVICE)
    results = gamut.run(CASE, status=3, env={"GAMUT_CACHE": str(gamut.folder / "cache")})
    assert "(withheld)" in results.configurations[0]["blocked"]
    assert leaks(gamut.out) + leaks("cache") == []
