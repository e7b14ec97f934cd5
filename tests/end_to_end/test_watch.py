"""`gamut watch`, on programs built as a user would build them."""

import os
from pathlib import Path

import pytest
from conftest import (
    BUILD,
    GAMUT,
    OPEN_MPI_4,
    SOURCE,
    Gamut,
    Results,
    cmake_setting,
    need_programs,
    need_softgpu,
    shell,
)

PROGRAMS = SOURCE / "tests" / "programs"


def build_exchange(wrapper, output):
    cudart = Path(cmake_setting("GAMUT_CUDART_LIBRARY"))
    flags = ["-DOMPI_SKIP_MPICXX", f"-I{cmake_setting('GAMUT_CUDA_INCLUDE_DIR')}", cudart]
    built = shell(
        wrapper, PROGRAMS / "exchange.cpp", *flags, "-o", output, env={**os.environ, "OMPI_CXX": "c++"}
    )
    assert built.returncode == 0, built.stderr
    return output


@pytest.fixture(scope="module")
def open_mpi(tmp_path_factory):
    need_programs("micromamba")
    need_softgpu()
    gamut = Gamut(tmp_path_factory.mktemp("watch"))
    gamut.write(OPEN_MPI_4 + '\ntransports = ["smcuda"]', run='device = "soft"')
    libmpi = Path(gamut.run("ipc/handle/host", status=0).configurations[0]["libmpi"])
    gamut.exchange = build_exchange(libmpi.parents[1] / "bin" / "mpicxx", gamut.folder / "my app=1")
    gamut.out = gamut.folder / "watched"
    return gamut


def watch(gamut, *program, status, options=()):
    gamut.last = shell(GAMUT, "watch", gamut.matrix, "--out", gamut.out, *options, "--", *program)
    assert gamut.last.returncode == status, gamut.last.stdout + gamut.last.stderr
    (case,) = Results(gamut.out).cases.values()
    return case


def test_a_correct_program_passes_with_its_path_and_no_claim_about_its_data(open_mpi):
    case = watch(open_mpi, open_mpi.exchange, status=0)
    assert (case["verdict"], case["path"]) == ("pass", "ipc")
    for said in ("0 messages in error", "checked no data", "not GPU results", "bytes went by IPC"):
        assert said in open_mpi.last.stdout


def test_sending_before_synchronizing_fails_with_every_seed_and_passes_once_mended(open_mpi):
    early = watch(open_mpi, open_mpi.exchange, "send_early", status=1)
    assert (early["verdict"], early["detail"]) == ("fail", "a rank exited with status 1")
    for seed in range(1, 21):
        line = early["reproduce"].replace("SOFTGPU_SEED=1 ", f"SOFTGPU_SEED={seed} ")
        line = line.replace(" -n 2 ", " -n 2 --mca odls_base_sigkill_timeout 0 ")
        assert f"SOFTGPU_SEED={seed} " in line
        assert shell("sh", "-c", line).returncode == 1
        assert shell("sh", "-c", line.replace("send_early", "")).returncode == 0


@pytest.mark.parametrize(
    ("mistake", "verdict", "diagnoses"),
    [
        ("touch", "crash", ["host-touched-device-memory"]),
        ("use_after_free", "fail", ["device-memory-misuse"]),
        ("send_freed", "crash", ["device-memory-misuse"]),
        ("abort", "fail", []),
        ("hang", "hang", []),
    ],
)
def test_a_mistake_gets_its_verdict(open_mpi, mistake, verdict, diagnoses):
    before = set(Path("/dev/shm").iterdir())
    case = watch(open_mpi, open_mpi.exchange, mistake, options=["--timeout", "6"], status=1)
    assert (case["verdict"], case["diagnoses"]) == (verdict, diagnoses)
    assert set(Path("/dev/shm").iterdir()) <= before


def test_a_fault_excuses_the_stacks_complaint_and_not_the_programs_own_abort(open_mpi):
    options = ["--fault", "no-ipc"]
    assert watch(open_mpi, open_mpi.exchange, options=options, status=3)["reported_fault"]
    assert not watch(open_mpi, open_mpi.exchange, "assert", options=options, status=1)["expected"]


def test_a_program_of_another_mpi_is_blocked(open_mpi):
    need_programs("mpicxx.mpich")
    case = watch(open_mpi, build_exchange("mpicxx.mpich", open_mpi.folder / "other"), status=3)
    assert "build it with this stack's compiler wrapper" in case["detail"]


def test_kernels_and_static_runtimes_are_blocked_with_the_remedy_and_a_stand_in_runs(open_mpi):
    nvcc = cmake_setting("CMAKE_CUDA_COMPILER")
    if not Path(nvcc).exists():
        pytest.skip("needs nvcc, which the entry scripts install only beside a GPU")
    programs = {}
    for runtime in ("shared", "static"):
        programs[runtime] = open_mpi.folder / runtime
        flags = [f"-I{BUILD}/share/gamut", f"-L{BUILD}/lib/softgpu", "-lcuda", "-cudart", runtime]
        built = shell(nvcc, PROGRAMS / "kernel.cu", *flags, "-o", programs[runtime])
        assert built.returncode == 0, built.stderr

    kernel = watch(open_mpi, programs["shared"], status=3)
    assert (kernel["verdict"], kernel["diagnoses"]) == ("blocked", ["soft-kernel"])
    assert "count_up(int*, int)" in kernel["detail"]
    assert watch(open_mpi, programs["static"], status=3)["diagnoses"] == ["soft-static-runtime"]
    assert "$(gamut toolkit)/bin/nvcc" in open_mpi.last.stdout
    watch(open_mpi, programs["shared"], "with a stand-in", status=0)
    assert "last = 17" in open_mpi.last.stdout


def test_arguments_stay_as_they_are_and_a_programs_own_words_can_be_excused(open_mpi):
    program = ["sh", "-c", 'echo "$(printf "error=[%s]" "$@")" >&2', "sh", ":", "", "$HOME *"]
    assert watch(open_mpi, *program, status=1)["detail"] == "it printed: error=[:]error=[]error=[$HOME *]"
    watch(open_mpi, *program, options=["--harmless", "^error="], status=0)


def test_an_error_is_seen_after_a_progress_bar_and_after_a_flood(open_mpi):
    for script in (
        r'printf "done\rERROR: bad\n"',
        r'head -c 999999 /dev/zero | tr "\0" .; echo " ERROR: bad"',
    ):
        assert watch(open_mpi, "sh", "-c", f"exec >&2; {script}", status=1)["verdict"] == "noisy"


def test_bad_usage_is_refused(open_mpi):
    assert shell(GAMUT, "watch", open_mpi.matrix).returncode == 2
    missing = shell(GAMUT, "watch", open_mpi.matrix, "--", "./no-such-program")
    assert (missing.returncode, "there is no program" in missing.stderr) == (2, True)
