"""Gamut tests the MPI and the machine that the user has, and blames the stack only for its own faults."""

import pytest
from conftest import GAMUT, OPEN_MPI_4, need_programs, need_softgpu, shell

HOST = "pingpong/blocking/host_to_host"
DEVICE = "pingpong/blocking/device_to_device"
SOFT = 'device = "soft"'
NO_DEVICE = 'device = "none"'
CUDA_ON = "OMPI_MCA_opal_cuda_support"


def compiled(folder, name, source, *flags):
    (folder / f"{name}.c").write_text(source)
    built = shell("cc", folder / f"{name}.c", "-o", folder / name, *flags)
    assert built.returncode == 0, built.stderr
    return folder / name


@pytest.fixture
def conda():
    need_softgpu()
    need_programs("micromamba")


def test_default_sets_nothing_and_an_mpi_with_cuda_off_is_unsupported_with_the_variable(gamut, conda):
    gamut.write(f'{OPEN_MPI_4}\ntransports = ["default"]\nrequire = ["{DEVICE}"]', run=SOFT)
    case = gamut.run(DEVICE, status=1).cases[DEVICE]
    assert case["verdict"] == "unsupported"
    assert f"ships with CUDA off; set {CUDA_ON}=1" in case["detail"]
    assert CUDA_ON not in case["reproduce"]
    gamut.run(DEVICE, status=0, env={CUDA_ON: "1"})


def test_the_doctor_counts_cuda_off_as_a_problem_and_a_forced_transport_says_what_it_set(gamut, conda):
    gamut.write(OPEN_MPI_4, run=SOFT)
    doctor = shell(GAMUT, "doctor", gamut.matrix, "--transport", "default")
    assert doctor.returncode == 1
    assert "problem: with its own settings, this MPI has CUDA off" in doctor.stdout
    assert f"set {CUDA_ON}=1" in doctor.stdout
    listed = shell(GAMUT, "list", gamut.matrix, "--transport", "smcuda", "--filter", DEVICE)
    assert f"Gamut set {CUDA_ON}=1 to turn CUDA on" in listed.stdout


def with_one_forced_transport(gamut):
    """Leaves Debian's Open MPI only `default` and `tcp`, neither of them named, since each costs a probe."""
    need_programs("mpicxx.openmpi")
    site = gamut.folder / "site"
    site.mkdir()
    (site / "mpis.toml").write_text(
        '[[mpi]]\nname = "openmpi"\nheader = "#define OPEN_MPI 1"\n'
        'info_command = ["ompi_info", "--parsable", "--param", "btl", "tcp", "--level", "9"]\n'
    )
    return {"GAMUT_SITE": str(site)}


def test_an_mpi_that_does_not_start_with_its_own_settings_is_red(gamut):
    environment = with_one_forced_transport(gamut)
    (gamut.folder / ".openmpi").mkdir()
    (gamut.folder / ".openmpi" / "mca-params.conf").write_text("pml = ob1\nbtl = openib,self\n")
    gamut.write('mpicxx = "mpicxx.openmpi"', run=NO_DEVICE)
    results = gamut.run(HOST, status=1, env={**environment, "HOME": str(gamut.folder)})
    assert [results.cases_of(index)[HOST]["verdict"] for index in (0, 1)] == ["blocked", "pass"]


@pytest.mark.parametrize(("deed", "status"), [("exit(1)", 0), ("raise(SIGSEGV)", 1), ("pause()", 1)])
def test_a_transport_that_was_only_tried_may_refuse_to_start_but_not_fall_over(gamut, deed, status):
    environment = with_one_forced_transport(gamut)
    source = f"""
        #include <signal.h>
        #include <stdlib.h>
        #include <unistd.h>
        int PMPI_Init_thread(int*, char***, int, int*);
        int MPI_Init_thread(int* argc, char*** argv, int wanted, int* provided) {{
          if (getenv("OMPI_MCA_btl")) {deed};
          return PMPI_Init_thread(argc, argv, wanted, provided);
        }}"""
    library = compiled(gamut.folder, "fault", source, "-shared", "-fPIC")
    gamut.write(
        f'mpicxx = "mpicxx.openmpi"\nenv.LD_PRELOAD = "{library}"', run=NO_DEVICE + "\nhang_timeout = 1"
    )
    results = gamut.run(HOST, status=status, env=environment)
    assert [results.cases_of(index)[HOST]["verdict"] for index in (0, 1)] == ["pass", "blocked"]


def test_a_transport_that_no_stack_lists_is_refused_even_where_a_stack_has_no_cases(gamut):
    need_programs("mpicxx.mpich")
    gamut.write('mpicxx = "mpicxx.mpich"\ntransports = ["default"]', run=NO_DEVICE)
    options = ("--transport", "default", "--transport", "tcp", "--suite", "large", "--level", "smoke")
    listed = shell(GAMUT, "list", gamut.matrix, *options)
    assert (listed.returncode, "no stack of this run lists tcp" in listed.stderr) == (2, True)
