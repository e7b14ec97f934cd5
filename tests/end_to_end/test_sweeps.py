"""`--sweep`, and lists in `env`. Each fault here shows only under some setting."""

import pytest
from conftest import need_programs, shell

BCAST = "collectives/bcast/host_to_host"
BCAST_ALGORITHM = "MPIR_CVAR_BCAST_INTRA_ALGORITHM"

FAULTS = r"""
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static int is(const char* variable, const char* value) {
  return getenv(variable) != NULL && strcmp(getenv(variable), value) == 0;
}

static int is_alone_on_node(MPI_Comm comm) {
  MPI_Comm node;
  int size;
  PMPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  PMPI_Comm_size(node, &size);
  PMPI_Comm_free(&node);
  return size == 1;
}

static int has_freed_variables = 0;

int PMPI_T_finalize(void) {
  has_freed_variables = is("FAULT", "freed_variables");
  return MPI_SUCCESS;
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  int rank;
  PMPI_Comm_rank(comm, &rank);
  const int status = PMPI_Bcast(buffer, count, type, root, comm);
  const int is_wrong = has_freed_variables ||
                       (is("FAULT", "binomial") && is("MPIR_CVAR_BCAST_INTRA_ALGORITHM", "binomial")) ||
                       (is("FAULT", "first_alone") && is_alone_on_node(comm) && rank == 0);
  if (is_wrong && count > 0) *(char*)buffer ^= 1;
  return status;
}

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status* status) {
  const int result = PMPI_Recv(buffer, count, type, source, tag, comm, status);
  if (is("FAULT", "limit") && count == 20000) *(char*)buffer ^= 1;
  return result;
}

int MPI_Scan(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  int commutes;
  PMPI_Op_commutative(op, &commutes);
  if (!commutes && is("FAULT", "ordered") && is("MPIR_CVAR_SCAN_INTRA_ALGORITHM", "recursive_doubling"))
    return MPI_SUCCESS;
  return PMPI_Scan(in, out, count, type, op, comm);
}
"""


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    need_programs("mpicc.mpich", "mpicxx.mpich")
    folder = tmp_path_factory.mktemp("faults")
    (folder / "faults.c").write_text(FAULTS)
    built = shell("mpicc.mpich", "-shared", "-fPIC", folder / "faults.c", "-o", folder / "faults.so")
    assert built.returncode == 0, built.stderr
    return folder / "faults.so"


@pytest.fixture
def mpich(gamut, faults):
    """Writes a matrix for Debian's MPICH. The variable FAULT chooses one of the faults above."""

    def write(env='FAULT = "none"', run=""):
        stack = (
            f'mpicxx = "mpicxx.mpich"\ntransports = ["default"]\nenv = {{ LD_PRELOAD = "{faults}", {env} }}'
        )
        gamut.write(stack, run=f'device = "none"\nhang_timeout = 10\n{run}')

    return write


def sweep(*settings, kind="algorithms"):
    return ["--sweep", kind, *(word for setting in settings for word in ("--setting", setting))]


def verdicts(results):
    """Gives each setting's verdicts, in the order of the cases' names. The unswept ones are under ''."""
    return {
        each.get("setting", ""): [
            case["verdict"] for case in sorted(each["cases"], key=lambda case: case["name"])
        ]
        for each in results.configurations
    }


def site_with(gamut, text):
    (gamut.folder / "site").mkdir()
    (gamut.folder / "site" / "sweeps.toml").write_text(text)
    return {"GAMUT_SITE": str(gamut.folder / "site")}


def test_a_wrong_algorithm_is_found_and_a_known_defect_can_name_it(gamut, mpich):
    mpich('FAULT = "binomial"')
    options = sweep(f"{BCAST_ALGORITHM}=binomial", f"{BCAST_ALGORITHM}=scatter_ring*")
    results = gamut.run(BCAST, "collectives/gather/host_to_host", options=options, status=1)
    assert verdicts(results) == {
        "": ["pass", "pass"],
        f"{BCAST_ALGORITHM}=binomial": ["fail"],
        f"{BCAST_ALGORITHM}=scatter_ring_allgather": ["pass"],
    }
    assert f"{BCAST_ALGORITHM}=binomial" in results.cases_of(1)[BCAST]["reproduce"]

    mpich('FAULT = "binomial"', run='known_issues = "known.toml"')
    for algorithm, status in (("scatter_*", 1), ("binomial", 0)):
        (gamut.folder / "known.toml").write_text(
            f'[[known_defect]]\nid = "d"\ntitle = "t"\nevidence = "e"\ncases = "{BCAST}"\n'
            'kind = "wrong_data"\nsymptom = "byte"\n'
            f'with_env = {{ {BCAST_ALGORITHM} = "{algorithm}" }}\nwhen = {{ stack = "s0" }}\n'
        )
        gamut.run(BCAST, options=sweep(f"{BCAST_ALGORITHM}=binomial"), status=status)


def test_a_setting_that_does_not_reach_the_ranks_gives_no_pass(gamut, mpich):
    mpich(run=f'wrapper = ["env", "-u", "{BCAST_ALGORITHM}"]')
    results = gamut.run(BCAST, options=sweep(f"{BCAST_ALGORITHM}=binomial"), status=1)
    assert [results.cases_of(index)[BCAST]["verdict"] for index in (0, 1)] == ["pass", "blocked"]
    assert "the setting did not take effect" in results.cases_of(1)[BCAST]["detail"]


def test_a_component_is_swept_only_if_the_mpi_says_that_it_chose_it(gamut, mpich):
    mpich()
    entries = [
        f'[[sweep.setting]]\nsweep = "algorithms"\nname = "site={name}"\ncalls = "MPI_Bcast"\n'
        f'env = {{ SITE = "{name}" }}\nconfirm_env = {{ '
        f'HYDRA_DEBUG = 1 }}\nconfirmed_by = "SITE=chosen"\n'
        for name in ("chosen", "declined")
    ]
    results = gamut.run(BCAST, options=sweep("site=*"), env=site_with(gamut, "".join(entries)), status=0)
    assert verdicts(results) == {"": ["pass"], "site=chosen": ["pass"]}
    assert "did not select the component: site=declined" in " ".join(gamut.last.stdout.split())


def test_an_algorithm_is_not_blamed_outside_its_stated_conditions(gamut, mpich):
    mpich('FAULT = "ordered"', run='known_issues = "known.toml"')
    # This keeps the generated program away from the real defects of the MPI's own operations.
    (gamut.folder / "known.toml").write_text(
        '[[known_defect]]\nid = "d"\ntitle = "t"\nevidence = "e"\ntrigger = "combiner=predefined"\n'
        'kind = "crash"\nwhen = { stack = "s0" }\n'
    )
    setting = "MPIR_CVAR_SCAN_INTRA_ALGORITHM=recursive_doubling"
    cases = ("collectives/scan/noncommutative/host_to_host", "generated/scan/host_to_host")
    assert verdicts(gamut.run(*cases, options=sweep(setting), status=1)) == {
        "": ["pass", "pass"],
        setting: ["fail", "fail"],
    }

    site = site_with(
        gamut, f'[[sweep.condition]]\nsettings = "{setting}"\nneeds = "commutative"\nsource = "s"\n'
    )
    results = gamut.run(*cases, options=sweep(setting), env=site, status=0)
    assert verdicts(results)[setting] == ["unsupported", "pass"]
    assert "only for commutative operations" in results.cases_of(1)[cases[0]]["detail"]
    assert "outside-conditions" in results.cases_of(1)[cases[1]]["facts"]["steered around"]
    assert "outside-conditions" not in results.cases[cases[1]]["facts"]["steered around"]
    # The answer counts only the operations that were taken out for a defect.
    for_defect = results.cases[cases[1]]["metrics"]["steered_operations"]
    assert f"Steered around known problems: {2 * int(for_defect)} of" in gamut.last.stdout


def test_a_sweep_that_could_run_nothing_fails(gamut, mpich):
    mpich()
    options = sweep("MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM=recursive_doubling")
    gamut.run("collectives/allgather/host_to_host", options=options, status=1)
    assert "found no setting under which a chosen case can run" in gamut.last.stdout

    misspelt = shell(*gamut.command(BCAST, options=sweep(f"{BCAST_ALGORITHM}=binomal")))
    assert (misspelt.returncode, f"{BCAST_ALGORITHM}=binomial" in misspelt.stderr) == (2, True), (
        misspelt.stderr
    )


def test_a_fault_of_one_layout_over_nodes_is_found(gamut, mpich):
    mpich('FAULT = "first_alone"')
    results = gamut.run("collectives/bcast/on_4/host_to_host", options=sweep("nodes=*"), status=1)
    assert verdicts(results) == {
        "": ["pass"],
        "nodes=first_alone": ["fail"],
        "nodes=round_robin": ["pass"],
        "nodes=by_block": ["pass"],
    }


def test_reading_a_setting_back_leaves_the_mpi_as_it_was(gamut, mpich):
    """In MPICH 4.1 and 4.2, this algorithm reads a variable that MPI_T_finalize frees."""
    mpich('FAULT = "freed_variables"')
    setting = "MPIR_CVAR_BCAST_POSIX_INTRA_ALGORITHM=release_gather"
    assert verdicts(gamut.run(BCAST, options=sweep(setting), status=0))[setting] == ["pass"]


def test_messages_get_the_sizes_of_the_stacks_own_limits(gamut, mpich):
    mpich('FAULT = "limit", MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_CELL_SIZE = 20000')
    options = sweep("limits=own", "*CELL_SIZE=1024", kind="protocols")
    assert verdicts(gamut.run("pingpong/blocking/host_to_host", options=options, status=1)) == {
        "": ["pass"],
        "limits=own": ["fail"],
        "MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_CELL_SIZE=1024": ["pass"],
    }


def test_a_list_in_env_gives_a_stack_for_each_value(gamut, mpich):
    mpich(f'FAULT = "binomial", {BCAST_ALGORITHM} = ["auto", "binomial"]')
    results = gamut.run(BCAST, options=["--stack", "s0"], status=1)
    assert {each["stack"]: each["cases"][0]["verdict"] for each in results.configurations} == {
        f"s0+{BCAST_ALGORITHM}=auto": "pass",
        f"s0+{BCAST_ALGORITHM}=binomial": "fail",
    }
