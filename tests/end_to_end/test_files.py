"""Gamut loses no file of the user's, and notices when its own are damaged or cannot be written."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, GAMUT, Gamut, need, need_programs, shell

CASE = "pingpong/offsets/host_to_host"
MPICH = 'mpicxx = "mpicxx.mpich"\ntransports = "default"\n'
NO_DEVICE = 'device = "none"\n'


def contents(folder):
    return {str(file): file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def green_run(tmp_path_factory):
    need_programs("mpicxx.mpich")
    gamut = Gamut(tmp_path_factory.mktemp("green"))
    gamut.write(MPICH, run=NO_DEVICE)
    gamut.run(CASE, status=0)
    return gamut.out


@pytest.fixture(autouse=True)
def after_a_green_run(gamut, green_run, monkeypatch):
    monkeypatch.chdir(gamut.folder)
    gamut.write(MPICH, run=NO_DEVICE)
    shutil.copytree(green_run, gamut.out)


def assert_refused(words, folder, cause):
    before = contents(folder)
    ran = shell(GAMUT, *words)
    assert (ran.returncode, cause in ran.stderr) == (2, True), ran.stderr
    assert contents(folder) == before


RUN = ["run", "matrix.toml", "--filter", CASE]
WATCH = ["watch", "matrix.toml", "--out", "mine", "--", "true"]
BISECT = ["bisect", "matrix.toml", "--prefixes", "out", "mine", "--filter", CASE, "--out", "mine"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("summary.md", [*RUN, "--out", "mine"]),
        ("results.json", [*RUN, "--out", "mine"]),
        ("plan.json", [*RUN, "--out", "mine"]),
        ("jobs/monday/job.json", [*RUN, "--out", "mine"]),
        ("results.json", WATCH),
        ("table.txt", ["merge", "out", "--out", "mine"]),
        ("report.html", ["report", "out", "--out", "mine"]),
        ("x.tar.gz", ["bundle", "matrix.toml", "--out", "mine/x.tar.gz"]),
        ("bisect.md", BISECT),
        ("trials.jsonl", BISECT),
    ],
)
def test_a_users_file_is_not_overwritten(name, words):
    file = Path("mine", name)
    file.parent.mkdir(parents=True)
    file.write_text("the user's own")
    assert_refused(words, "mine", f"{name} is not as Gamut wrote it")


def test_a_record_that_the_user_replaced_is_not_overwritten(gamut):
    (gamut.out / "summary.md").write_text("the user's own")
    assert_refused([*RUN, "--out", "out"], "out", "summary.md is not as Gamut wrote it")


def test_watch_does_not_replace_a_run():
    assert_refused(["watch", "matrix.toml", "--out", "out", "--", "true"], "out", "holds a run of its own")


def test_a_folder_without_the_list_of_records_is_still_gamuts(gamut):
    (gamut.out / ".gamut-records").unlink()
    gamut.run(CASE, status=0)
    gamut.run(CASE, status=0)


@pytest.mark.parametrize("baseline", ["out", "link", "link/results.json", "out/results.json.previous"])
def test_a_run_does_not_replace_its_baseline(gamut, baseline):
    Path("link").symlink_to("out")
    shutil.copy(gamut.out / "results.json", gamut.out / "results.json.previous")
    assert_refused([*RUN, "--out", "out", "--baseline", baseline], "out", "would replace its own baseline")


@pytest.mark.parametrize("flag", ["--suite", "--filter", "--transport"])
def test_a_mistake_in_a_flag_leaves_the_last_results(gamut, flag):
    shutil.copy(gamut.out / "results.json", gamut.out / "results.json.previous")
    assert_refused([*RUN, "--out", "out", flag, "pingpong/misspelt"], "out", flag)


def test_a_missing_file_leaves_no_green_summary(gamut):
    assert shell(GAMUT, *RUN, "--out", "out", "--accept", "absent.toml").returncode == 2
    assert not (gamut.out / "summary.md").exists()
    assert (gamut.out / "summary.md.previous").exists()


@pytest.mark.parametrize(
    "words",
    [["compare", "out", "out", "--json"], ["report", "out"], ["completion", "bash"], ["--version"], ["help"]],
)
def test_output_that_cannot_be_written_is_an_error(words):
    with open("/dev/full", "w") as full:
        ran = subprocess.run([GAMUT, *words], stdout=full, stderr=subprocess.PIPE, text=True, timeout=60)
    assert (ran.returncode, "cannot write to standard output" in ran.stderr) == (3, True)


def test_a_log_that_cannot_be_written_is_an_error(gamut):
    script = f'ln -sf /dev/full "{gamut.out}-watch/watch/1/output.log"; echo a line'
    ran = shell(GAMUT, "watch", gamut.matrix, "--out", "out-watch", "-n", "1", "--", "sh", "-c", script)
    assert (ran.returncode, "output.log: No space left" in ran.stderr) == (3, True)


@pytest.mark.parametrize(("nodes", "is_on_loopback"), [("$(uname -n)", True), ("$(uname -n) other", False)])
def test_the_event_port_of_an_allocation(gamut, nodes, is_on_loopback):
    """The stand-in for a launcher notes the address that Gamut has chosen, and starts no rank."""
    launcher = gamut.folder / "launcher"
    launcher.write_text(f'#!/bin/sh\necho "$GAMUT_ADDRESS $GAMUT_EVENTS" >>"{gamut.folder}/seen"\n')
    launcher.chmod(0o755)
    gamut.matrix.write_text(
        f'[run]\n{NO_DEVICE}[[launcher]]\nname = "batch"\nprogram = "{launcher}"\nargs = ["{{ranks}}"]\n'
        f'allocation = "BATCH_JOB"\nlist_nodes = ["sh", "-c", "echo {nodes}"]\n'
        f'[[stack]]\nname = "s0"\n{MPICH}launchers = "batch"\n'
    )
    private = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if shell(*private, "true").returncode != 0:
        pytest.skip("needs a network namespace")
    shell(*private, GAMUT, "list", gamut.matrix, "--filter", CASE, env={**os.environ, "BATCH_JOB": "1"})
    assert Path("seen").read_text().startswith("127.0.0.1 127.0.0.1:") == is_on_loopback


def test_googletests_variables_do_not_reach_the_suites(gamut):
    env = {
        "GTEST_FILTER": "nothing",
        "GTEST_REPEAT": "0",
        "GTEST_TOTAL_SHARDS": "9",
        "GTEST_SHARD_INDEX": "8",
    }
    assert gamut.run(CASE, status=0, env=env).cases[CASE]["verdict"] == "pass"


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


def test_a_damaged_suite_and_object_are_built_again(gamut):
    """A wrapper of its own gives the stack its own suites, and stands in for the slow compiler."""
    wrapper = gamut.folder / "mpicxx"
    wrapper.write_text(
        '#!/bin/sh\n[ "$1" = -o ] || exec mpicxx.mpich "$@"\n'
        'for word; do case $word in *.o) [ "$(cat "$word")" = whole ] || exit 1;; esac; done\n'
        'echo whole >"$2"\n'
    )
    wrapper.chmod(0o755)
    gamut.write(f'mpicxx = "{wrapper}"\nmpirun = "mpirun.mpich"')
    build = [GAMUT, "build", gamut.matrix, "--suite", "pingpong"]
    env = {**os.environ, "GAMUT_CACHE": str(gamut.folder / "cache")}
    binary = Path(shell(*build, env=env).stdout.split(": ")[1].strip())
    assert "linking" not in shell(*build, env=env).stderr
    truncate(binary)
    for compiled in Path("cache").glob("objects/*/*.o"):
        truncate(compiled)
    assert shell(*build, env=env).returncode == 0
    assert binary.read_text() == "whole\n"


def test_a_damaged_kokkos_build_is_built_again(gamut):
    need(list(Path("/usr/lib").glob("*/cmake/Kokkos")), "Debian's Kokkos")
    build = [GAMUT, "build", gamut.matrix, "--suite", "kokkos", "--kokkos", "/usr"]
    cache = Path(shell(*build).stdout.split(": ")[1].strip()).parents[2]
    for settings in cache.glob("kokkos/*/CMakeCache.txt"):
        if f"={BUILD}/share/gamut\n" in settings.read_text():
            for compiled in settings.parent.rglob("views.cpp.o"):
                truncate(compiled)
    ran = shell(*build)
    assert (ran.returncode, "compiling against the Kokkos" in ran.stderr) == (0, True)


def test_a_damaged_conda_environment_is_installed_again(gamut):
    """The stand-in for micromamba installs one library."""
    micromamba = gamut.folder / "micromamba"
    micromamba.write_text(
        '#!/bin/sh\nwhile [ "$1" != --prefix ]; do shift; done\n'
        'mkdir -p "$2/lib"; echo whole >"$2/lib/libmpi.so"\n'
    )
    micromamba.chmod(0o755)
    gamut.write('conda = ["mpich"]')
    env = {**os.environ, "GAMUT_CACHE": str(gamut.folder / "cache"), "PATH": f"{gamut.folder}:{os.defpath}"}
    assert "installing" in shell(GAMUT, "build", gamut.matrix, env=env).stderr
    assert "installing" not in shell(GAMUT, "build", gamut.matrix, env=env).stderr
    library = next(Path("cache").glob("conda/*/lib/libmpi.so"))
    truncate(library)
    assert "is damaged" in shell(GAMUT, "build", gamut.matrix, env=env).stderr
    assert library.read_text() == "whole\n"


def test_a_conda_stack_in_a_cache_with_a_space_gets_a_hint(gamut):
    gamut.write('conda = ["mpich"]')
    env = {**os.environ, "GAMUT_CACHE": str(gamut.folder / "my home"), "PATH": os.defpath}
    ran = shell(GAMUT, "build", gamut.matrix, env=env)
    assert (ran.returncode, "has a space; set GAMUT_CACHE" in ran.stderr) == (3, True)
