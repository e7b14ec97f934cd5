"""`gamut reproduce`: its C program has to fail on the broken MPI, and to pass on a sound one."""

import json
import os
import shutil

from conftest import GAMUT, OPEN_MPI_5, need_programs, need_softgpu, shell

NO_DEVICE = 'device = "none"'


def reproduce(gamut, case, status=0):
    folder = gamut.folder / "reproducer"
    ran = shell(GAMUT, "reproduce", gamut.out, case, "--out", folder)
    assert ran.returncode == status, ran.stdout + ran.stderr
    return folder, ran.stdout + ran.stderr


def facts_in(folder):
    return json.loads((folder / "reproducer.json").read_text())


def run_program(folder, mpi, *before_program):
    built = shell(f"mpicc.{mpi}", "-Wall", "-Werror", folder / "reproducer.c", "-o", folder / mpi)
    assert built.returncode == 0, built.stderr
    flags = ["--allow-run-as-root", "--oversubscribe"] if mpi == "openmpi" else []
    ranks = facts_in(folder)["ranks"]
    return shell(f"mpirun.{mpi}", *flags, "-n", ranks, *before_program, folder / mpi, cwd=folder)


def test_a_generated_program_shrinks_to_the_injected_fault(gamut, injector, broken_mpich):
    case = "generated/allgather/host_to_host"
    stack = broken_mpich("wrong_in_place").replace("env = { ", 'env = { MPIR_CVAR_NEEDLESS = "1", ')
    gamut.write(stack, run=NO_DEVICE)
    gamut.run(case, status=1)
    folder, _ = reproduce(gamut, case)
    facts, source = facts_in(folder), (folder / "reproducer.c").read_text()
    assert (facts["confirmed"], facts["program"]) == (True, "shrunk") and facts["ranks"] <= 2
    assert "MPI_IN_PLACE" in source and "gamut" not in source.lower() and facts["lines"] <= 40
    assert "MPIR_CVAR_NEEDLESS=" not in facts["launch"] and facts["compile"].startswith("mpicc.mpich ")
    assert run_program(folder, "mpich").returncode == 0
    broken = run_program(folder, "mpich", "env", f"LD_PRELOAD={injector}", "GAMUT_INJECT=wrong_in_place")
    assert broken.returncode != 0
    report = (folder / "report.md").read_text()
    assert source in report and "Section 6.7 of MPI 4.1" in report and os.uname().nodename + ":" not in report


def test_a_written_case_gets_a_program_that_tells_two_mpis_apart(gamut):
    need_programs("mpicxx.mpich", "mpicxx.openmpi")
    case = "collectives/allgatherv/on_1/host_to_host"
    gamut.write('mpicxx = "mpicxx.mpich"\ntransports = ["default"]', run=NO_DEVICE)
    gamut.run(case, "collectives/allgather/on_1/host_to_host", status=0)
    folder, _ = reproduce(gamut, case)
    assert "wrong: " in run_program(folder, "mpich").stdout
    assert run_program(folder, "openmpi").returncode == 0

    assert "did not fail" in reproduce(gamut, "collectives/allgather/on_1/host_to_host", status=2)[1]
    assert "has no case" in reproduce(gamut, "collectives/nothing", status=2)[1]
    (folder / ".gamut-reproduce").unlink()
    (folder / "report.md").write_text("mine")
    reproduce(gamut, case, status=2)
    assert (folder / "report.md").read_text() == "mine"


def test_a_fault_that_no_plain_program_has_is_not_confirmed(gamut, broken_mpich):
    """The injector knows this case by the name of its communicator, which a C program does not set."""
    case = "pingpong/blocking/host_to_host"
    gamut.write(broken_mpich(f"corrupt:{case}"), run=NO_DEVICE)
    gamut.run(case, status=1)
    folder, _ = reproduce(gamut, case, status=1)
    assert not facts_in(folder)["confirmed"] and not (folder / "reproducer.c").exists()
    assert "--gtest_filter" in (folder / "report.md").read_text()


def test_a_library_that_has_changed_since_the_run_confirms_nothing(gamut, injector, broken_mpich):
    case = "generated/allgather/host_to_host"
    library = shutil.copy(injector, gamut.folder)
    gamut.write(broken_mpich("wrong_in_place").replace(str(injector), library), run=NO_DEVICE)
    gamut.run(case, status=1)
    with open(library, "ab") as file:
        file.write(b"another build")
    assert "has changed since the run" in reproduce(gamut, case, status=1)[1]


def test_a_report_from_softgpu_says_so(gamut):
    need_programs("micromamba")
    need_softgpu()
    case = "collectives/iallreduce/device_to_device"
    gamut.write(OPEN_MPI_5 + '\ntransports = ["smcuda"]', run='device = "soft"')
    gamut.run(case, status=3)  # The only case fails, so nothing passes.
    folder, said = reproduce(gamut, case)
    assert "not a GPU" in said and "this was not seen on a GPU" in (folder / "report.md").read_text()
    assert "cudaMalloc" in (folder / "reproducer.c").read_text()
