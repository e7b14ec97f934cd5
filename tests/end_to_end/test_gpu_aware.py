"""Unmodified CUDA-aware MPIs from conda-forge, on softgpu."""

import re
from pathlib import Path

import pytest
from conftest import OPEN_MPI_4, OPEN_MPI_5, build_injector, injected, need_programs, need_softgpu, shell

SOFT = 'device = "soft"'
SMCUDA = '\ntransports = ["smcuda"]\n'
DEVICE = "pingpong/blocking/device_to_device"
ASYNC = "pingpong/blocking/async_to_async"
TRANSFER = "ipc/transfer/device_to_device"
FREED = "ipc/freed/device_to_device"


@pytest.fixture(autouse=True)
def conda_and_softgpu():
    need_programs("micromamba")
    need_softgpu()


def test_open_mpi_4_uses_ipc_for_cudamalloc_and_is_caught_on_cudamallocasync(gamut):
    gamut.write(OPEN_MPI_4 + SMCUDA, run=SOFT)
    results = gamut.run(DEVICE, ASYNC, status=0)
    assert (results.cases[DEVICE]["verdict"], results.cases[DEVICE]["path"]) == ("pass", "ipc")
    caught = results.cases[ASYNC]
    assert (caught["verdict"], caught["diagnoses"]) == ("noisy", ["cuda-ipc-async-pool"])
    assert "not GPU results" in gamut.last.stdout
    assert results.json["diagnoses"]["cuda-ipc-async-pool"]["fix"] in (gamut.out / "table.txt").read_text()
    again = shell("sh", "-c", caught["reproduce"])
    assert re.search("The call to cuIpcGetMemHandle failed|ORTE_ERROR_LOG.*show_help", again.stderr)
    gamut.run(DEVICE, ASYNC, options=["--strict"], status=1)


def test_without_ipc_open_mpi_4_passes_staged(gamut):
    gamut.write(OPEN_MPI_4 + SMCUDA + 'env = { OMPI_MCA_btl_smcuda_use_cuda_ipc = "0" }', run=SOFT)
    for case in gamut.run(DEVICE, ASYNC, status=0).cases.values():
        assert (case["verdict"], case["path"]) == ("pass", "staged")
        assert "stale_known_issue" not in case


def test_a_known_issue_does_not_meet_a_requirement(gamut):
    gamut.write(OPEN_MPI_4 + SMCUDA + f'require = ["{ASYNC}"]', run=SOFT)
    assert not gamut.run(DEVICE, ASYNC, status=1).cases[ASYNC]["expected"]


def test_a_stack_that_claims_cuda_and_touches_device_memory_crashes(gamut):
    gamut.write(OPEN_MPI_4 + '\ntransports = ["sm"]\nenv = { OMPI_MCA_opal_cuda_support = "0" }', run=SOFT)
    later = "pingpong/offsets/host_to_host"
    results = gamut.run("pingpong/offsets/device_to_device", later, status=1)
    assert results.configurations[0]["claims"]["query_cuda_support"]
    assert results.configurations[0]["device_transfer"] == "fails"
    crashed = results.cases["pingpong/offsets/device_to_device"]
    assert (crashed["verdict"], crashed["diagnoses"]) == ("crash", ["host-touched-device-memory"])
    assert "from cudaMalloc" in crashed["detail"]
    assert "mca_btl_vader.so accessed" in crashed["detail"]
    assert results.cases[later]["verdict"] == "pass"


def test_open_mpi_5_and_ucx_use_ipc_with_no_call_unmodelled(gamut):
    gamut.write(OPEN_MPI_5 + '\ntransports = ["smcuda", "ucx"]', run=SOFT)
    results = gamut.run("ipc/*", DEVICE, ASYNC, status=0)
    assert results.configurations[1]["versions"]["ucx"] == "1.20.1"
    for cases in map(results.cases_of, (0, 1)):
        assert cases.pop(FREED)["verdict"] == "fail"
        for case in cases.values():
            assert (case["verdict"], case["diagnoses"]) in [("pass", []), ("noisy", ["cuda-ipc-stale-cache"])]
        assert not any("unmodelled" in case for case in cases.values())
        for family in ("transfer", "interior", "reallocated", "many_buffers", "several_peers"):
            assert cases[f"ipc/{family}/device_to_device"]["path"] == "ipc", family


def test_each_ipc_case_can_fail(gamut):
    gamut.write(OPEN_MPI_5 + SMCUDA, run=SOFT)
    libmpi = Path(gamut.run("ipc/handle/host", status=0).configurations[0]["libmpi"])
    library = build_injector(libmpi.parents[1] / "bin" / "mpicxx", gamut.folder)

    def run_with(faults, *cases):
        gamut.write(OPEN_MPI_5 + SMCUDA + injected(library, faults), run=SOFT)
        return gamut.run(*cases, status=1)

    reallocated = "ipc/reallocated/device_to_device"
    small = "ipc/small_reallocated/device_to_device"
    stale = run_with(["stale:cuIpcGetMemHandle"], reallocated, small, "ipc/handle/reallocated")
    assert set(stale.not_passed()) == {reallocated, small, "ipc/handle/reallocated"}
    assert "of 1048576 bytes wrong" in stale.cases[reallocated]["detail"]
    assert "device-memory-misuse" in stale.cases[reallocated]["diagnoses"]

    # The known issue about a full device must not cover wrong data on the way there.
    assert not run_with([f"shorten:{FREED}"], FREED).cases[FREED]["expected"]

    shared = "ipc/handle/descriptor_of_pool"
    assert run_with(["mislead:cudaMemPoolImportPointer"], shared).not_passed() == {shared: "fail"}

    staged = ["pingpong/offsets/vmm_to_vmm", "pingpong/offsets/pool_to_pool"]
    assert run_with(["skip:cuStreamSynchronize"], *staged).not_passed() == dict.fromkeys(staged, "fail")

    refused = run_with(["refuse:cuIpcGetMemHandle"], "ipc/handle/device", "ipc/handle/opened_twice")
    assert list(refused.not_passed().values()) == ["fail", "fail"]

    cases = [
        f"ipc/{family}/device_to_device"
        for family in ("transfer", "interior", "many_buffers", "several_peers")
    ]
    cases += [f"ipc/{kind}_in_flight/device_to_device" for kind in ("slices", "large")]
    cases += ["lifecycle/allocated_before_init/device_to_device"]
    shortened = run_with([f"shorten:{case}" for case in cases], *cases)
    assert shortened.not_passed() == dict.fromkeys(cases, "fail")
    assert all("never written" in case["detail"] for case in shortened.cases.values())


def test_a_cache_that_fills_the_device_fails_and_a_stack_without_one_passes(gamut):
    uncached = 'env = { OMPI_MCA_rcache_rgpusm_leave_pinned = "0" }'
    gamut.write(OPEN_MPI_5 + SMCUDA, OPEN_MPI_5 + SMCUDA + uncached, run=SOFT)
    results = gamut.run(FREED, status=0)
    assert results.cases[FREED]["diagnoses"] == ["cuda-ipc-cache-holds-memory"]
    assert (results.cases_of(1)[FREED]["verdict"], results.cases_of(1)[FREED]["path"]) == ("pass", "ipc")


def test_ranks_get_a_gpu_each_and_open_mpi_is_caught_when_they_see_no_other(gamut):
    gamut.write(OPEN_MPI_5 + SMCUDA, run=SOFT + '\nplacements = ["same-node", "isolated"]')
    results = gamut.run(TRANSFER, status=1)
    for configuration in results.configurations:
        assert len({rank["gpu"] for rank in configuration["ranks"]}) == 2
    assert (results.cases[TRANSFER]["verdict"], results.cases[TRANSFER]["path"]) == ("pass", "ipc")
    assert results.cases_of(1)[TRANSFER]["diagnoses"] == ["cuda-ipc-open-failed"]
    gamut.write(OPEN_MPI_5 + SMCUDA, run=SOFT + '\nplacements = "same-node"\ngpus_per_node = 1')
    assert "needs two GPUs" in gamut.run(TRANSFER, status=3).cases[TRANSFER]["detail"]


def test_under_a_fault_a_stack_may_fall_back_or_complain_but_not_deliver_wrong_data(gamut):
    run = SOFT + '\nfaults = ["no-ipc", "no-peer-access", "out-of-memory"]'
    gamut.write(OPEN_MPI_5 + '\ntransports = ["smcuda", "ucx"]', run=run)
    results = gamut.run(TRANSFER, status=0)
    cases = {each["id"]: each["cases"][0] for each in results.configurations}
    assert cases["s0/smcuda/mpirun/soft:no-ipc"]["reported_fault"]
    for fallen_back in ("s0/ucx/mpirun/soft:no-ipc", "s0/smcuda/mpirun:same-node/soft:no-peer-access"):
        assert (cases[fallen_back]["verdict"], cases[fallen_back]["path"]) == ("pass", "staged")
    assert "The fault out-of-memory never fired" in gamut.last.stdout

    libmpi = Path(results.configurations[0]["libmpi"])
    library = build_injector(libmpi.parents[1] / "bin" / "mpicxx", gamut.folder)
    gamut.write(OPEN_MPI_5 + SMCUDA + injected(library, [f"shorten:{TRANSFER}"]), run=SOFT)
    assert not gamut.run(TRANSFER, options=["--fault", "no-ipc"], status=1).cases[TRANSFER]["expected"]


def test_a_transport_that_env_overrides_is_blocked(gamut):
    gamut.write(OPEN_MPI_4 + SMCUDA + 'env = { OMPI_MCA_btl = "self,vader" }', run=SOFT)
    assert "did not confirm that it uses smcuda" in gamut.run(DEVICE, status=3).cases[DEVICE]["detail"]


def test_another_libmpi_than_the_stacks_is_blocked(gamut):
    gamut.write(OPEN_MPI_4 + SMCUDA, run=SOFT)
    other = Path(gamut.run(DEVICE, status=0).configurations[0]["libmpi"])
    need_programs("mpicxx.openmpi")
    gamut.write(
        f'mpicxx = "mpicxx.openmpi"\ntransports = ["tcp"]\nenv = {{ LD_LIBRARY_PATH = "{other.parent}" }}'
    )
    assert f"loaded {other} in place of" in gamut.run(DEVICE, status=3).cases[DEVICE]["detail"]


def test_an_unsolvable_spec_is_blocked_with_the_nearest_one(gamut):
    gamut.write('conda = ["openmpi=4.1.66"]', 'conda = ["opnmpi"]', OPEN_MPI_4 + SMCUDA, run=SOFT)
    version, package, _ = gamut.run(DEVICE, status=1).configurations
    assert version["blocked"].endswith(
        "matrix.toml:5: conda-forge has no 'openmpi=4.1.66'; did you mean 'openmpi=4.1.6'?"
    )
    assert package["blocked"].endswith("matrix.toml:8: conda-forge has no 'opnmpi'; did you mean 'openmpi'?")


def test_lists_of_ucx_versions_and_transports_multiply_out(gamut):
    stack = 'conda = ["openmpi=5.0.8"]\nucx = ["1.20.1"]\nucx_tls = ["sm,cuda", "sm,cuda_copy"]'
    gamut.write(stack + '\ntransports = ["ucx"]', run=SOFT)
    results = gamut.run(DEVICE, status=0)
    assert [(each["id"], each["cases"][0]["path"]) for each in results.configurations] == [
        ("s0+ucx-1.20.1/ucx:sm,cuda/mpirun/soft", "ipc"),
        ("s0+ucx-1.20.1/ucx:sm,cuda_copy/mpirun/soft", "staged"),
    ]
