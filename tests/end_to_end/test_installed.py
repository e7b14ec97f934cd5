"""An installation that has been moved, as its users and their CMake projects meet it."""

import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, OPEN_MPI_4, SOURCE, Results, need_programs, need_softgpu, shell

CMAKE = Path(os.environ.get("GAMUT_CMAKE", "cmake"))
BLOCKING = "pingpong/blocking/host_to_host"
MPICH = ("--mpicxx", "mpicxx.mpich", "--transport", "default")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    need_programs("mpicxx.mpich")
    top = tmp_path_factory.mktemp("installed")
    installed = shell(CMAKE, "--install", BUILD, "--prefix", top / "first")
    assert installed.returncode == 0, installed.stderr
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(top / "cache"))
        patch.setenv("PATH", f"{top / 'moved here' / 'bin'}:{os.environ['PATH']}")
        for name in ("GAMUT_CACHE", "GAMUT_MATRIX", "NO_COLOR"):
            patch.delenv(name, raising=False)
        yield (top / "first").rename(top / "moved here")


def without_checkout(*words, **options):
    """Where a mount namespace can be had, the checkout is hidden and there is no network."""
    isolated = ("unshare", "--mount", "--net", "sh", "-ec")
    if not shutil.which("ip") or shell(*isolated, "true").returncode != 0:
        return shell(*words, **options)
    script = 'ip link set lo up; mount -t tmpfs none "$0"; exec "$@"'
    return shell(*isolated, script, SOURCE, *words, **options)


def test_it_builds_into_the_users_cache_and_runs_without_the_checkout(prefix, tmp_path):
    need_softgpu()
    before = sorted(prefix.rglob("*"))
    filters = (
        "--filter",
        BLOCKING,
        "--filter",
        "driver/memory/*",
        "--suite",
        "pingpong",
        "--suite",
        "driver",
    )
    run = without_checkout("gamut", "run", *MPICH, "--device", "soft", *filters, cwd=tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr
    results = Results(tmp_path / "gamut-results")
    assert [{case["verdict"] for case in each["cases"]} for each in results.configurations] == [{"pass"}] * 2
    [suite] = (prefix.parent / "cache" / "gamut" / "suites").glob("*/pingpong")
    # A GPU needs NVIDIA's runtime, which softgpu does without.
    assert re.search(rf"libcudart\.so\.\d+ => {re.escape(str(prefix))}/", shell("ldd", suite).stdout)
    assert sorted(prefix.rglob("*")) == before
    assert not [path for path in before if path.is_symlink() and prefix not in path.resolve().parents]


def test_another_project_adds_cases_and_runs_its_own_program_on_softgpu(prefix, tmp_path):
    need_softgpu()
    need_programs("micromamba", "nvcc")
    (tmp_path / "conda.toml").write_text(f'[[stack]]\nname = "s"\n{OPEN_MPI_4}\ntransports = ["smcuda"]')
    listed = shell(BUILD / "bin" / "gamut", "list", tmp_path / "conda.toml", "--filter", BLOCKING)
    mpicxx = re.search(r"/\S+/conda/\w+/", listed.stdout)[0] + "bin/mpicxx"
    build = tmp_path / "build"
    settings = (f"-DMPI_CXX_COMPILER={mpicxx}", "-DGAMUT_DEVICE=soft", "-DGAMUT_OPTIONS=--transport;smcuda")
    example = prefix / "share" / "gamut" / "examples" / "ring"
    for words in (("-S", example, "-B", build, *settings), ("--build", build, "-j2")):
        step = shell(CMAKE, *words, env={**os.environ, "OMPI_CXX": "c++"})
        assert step.returncode == 0, step.stdout + step.stderr
    ctest = (CMAKE.with_name("ctest"), "--test-dir", build, "--output-on-failure")
    tested = shell(*ctest)
    assert "0 tests failed out of 3" in tested.stdout, tested.stdout
    cases = Results(build / "gamut-results" / "ring").cases
    assert [case["verdict"] for case in cases.values()] == ["pass"] * 4

    # The same tests go red where the MPI takes device memory for the host's.
    broken = shell(*ctest, "-E", "allocate", env={**os.environ, "OMPI_MCA_mpi_cuda_support": "0"})
    assert "2 tests failed out of 2" in broken.stdout, broken.stdout


def test_a_target_that_softgpu_cannot_run_is_named_at_configure_time(prefix, tmp_path):
    need_softgpu()
    need_programs("micromamba", "nvcc")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(App CXX CUDA)\n"
        "find_package(MPI REQUIRED COMPONENTS CXX)\nfind_package(Gamut REQUIRED)\n"
        "add_executable(app main.cpp)\nadd_executable(plain main.cpp)\n"
        "gamut_add_test(NAME on_soft DEVICE soft COMMAND app)\n"
        "gamut_add_test(NAME on_gpu DEVICE cuda COMMAND app)\n"
        "gamut_add_test(NAME without_kernels DEVICE soft COMMAND plain)\n"
        "add_library(solver solver.cu)\ntarget_link_libraries(app solver)\n"
    )
    for name in ("main.cpp", "solver.cu"):
        (tmp_path / name).touch()

    def warned(*options):
        words = ("--fresh", "-S", tmp_path, "-B", tmp_path / "build", "-DMPI_CXX_COMPILER=mpicxx.mpich")
        configured = shell(CMAKE, *words, *options)
        assert configured.returncode == 0, configured.stderr
        return re.findall(r"The test (\w+) will be `blocked`", configured.stderr)

    assert warned() == ["on_soft"]
    toolkit = shell("gamut", "toolkit").stdout.strip()
    assert warned("--toolchain", f"{toolkit}/toolchain.cmake") == []


def on_terminal(*words, **variables):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", **variables}
    subprocess.run(words, stdout=theirs, stderr=subprocess.DEVNULL, env=environment, timeout=100)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return terminal.read(4096).decode()


def test_colour_is_for_a_terminal_that_has_not_declined_it(prefix, tmp_path):
    words = ("gamut", "run", *MPICH, "--filter", BLOCKING, "--out", tmp_path)
    assert "\x1b[32mOK" in on_terminal(*words)
    for plain in (on_terminal(*words, NO_COLOR="1"), (tmp_path / "table.txt").read_text()):
        assert "OK" in plain and "\x1b" not in plain


def test_bash_completes_commands_flags_and_values(prefix):
    def complete(*words):
        script = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _gamut; echo "${COMPREPLY[@]}"'
        file = prefix / "share" / "bash-completion" / "completions" / "gamut"
        return shell("bash", "-c", script, file, "gamut", *words).stdout.split()

    assert complete("bi") == ["bisect"]
    assert complete("run", "--rer") == ["--rerun-failed"]
    assert complete("run", "--suite", "p") == ["p2p", "pingpong"]
    assert complete("run", "--level", "=", "sm") == ["smoke"]
    assert complete("watch", "--", "--d") == []


def test_each_command_has_examples_of_flags_that_it_takes(prefix):
    assert re.fullmatch(r"gamut \d+\.\d+\.\d+\n", shell("gamut", "--version").stdout)
    commands = shell("gamut", "complete", "").stdout.split()
    assert "run" in commands and "work" not in commands
    for command in commands:
        options, examples = shell("gamut", command, "--help").stdout.split("Examples:")
        assert f"gamut {command}" in examples
        for flag in re.findall(r" (--[a-z-]+)", re.sub(r" -- .*", "", examples)):
            assert flag in options


def test_the_cdash_script_fails_with_its_matrix(prefix, tmp_path, broken_mpich):
    stack = broken_mpich(f"corrupt:{BLOCKING}")
    (tmp_path / "m.toml").write_text(
        f'[run]\nsuites = "pingpong"\ndevice = "none"\n[[stack]]\nname = "s"\n{stack}'
    )
    script = prefix / "share" / "gamut" / "templates" / "cdash.cmake"
    words = (CMAKE.with_name("ctest"), "-S", script, "-DMATRIX=m.toml", "-DLEVEL=smoke")
    assert shell(*words, cwd=tmp_path, env={**os.environ, "PWD": str(tmp_path)}).returncode != 0
    (report,) = (tmp_path / "gamut-cdash" / "Testing").glob("*/Test.xml")
    assert re.search(r'<Test Status="failed">\s*<Name>s/default/mpirun/none/pingpong', report.read_text())
    assert json.loads((tmp_path / "gamut-cdash" / "results" / "results.json").read_text())["level"] == "smoke"
