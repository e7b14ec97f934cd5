"""Plain CTest, through the same files that a user's `cmake -B build` generates."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import GAMUT, SOURCE, Results, need_programs, need_softgpu, shell

CMAKE = Path(os.environ.get("GAMUT_CMAKE", "cmake"))
MPICH = 'mpicxx = "mpicxx.mpich"\ntransports = ["default"]\n'
IPC_ONLY = 'suites = ["ipc"]'


@pytest.fixture
def ctest(gamut):
    """A build folder for this test's matrix, which borrows the built `gamut` to save compiling it again."""
    need_programs("mpicxx.mpich")
    need_softgpu()
    project, build = gamut.folder / "project", gamut.folder / "build"
    project.mkdir()
    (project / "cmake").symlink_to(SOURCE / "cmake")
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(Borrowed NONE)\nadd_custom_target(tools)\n"
        "enable_testing()\ninclude(cmake/MatrixTests.cmake)\n"
    )
    configured = shell(
        CMAKE, "-S", project, "-B", build, f"-DGAMUT_MATRIX={gamut.matrix}", "-DGAMUT_DEVICE=soft"
    )
    assert configured.returncode == 0, configured.stderr
    (build / "bin").mkdir()
    (build / "bin" / "gamut").symlink_to(GAMUT)

    def run(*arguments):
        return shell(CMAKE.with_name("ctest"), "--test-dir", build, *arguments)

    run.build = build
    return run


def started(run):
    return [line.split()[-1] for line in run.stdout.splitlines() if line.lstrip().startswith("Start")]


def test_ctest_runs_the_matrix_and_leaves_the_same_records(gamut, ctest):
    gamut.write(
        MPICH, MPICH + 'require = ["ipc/transfer/device_to_device"]', 'prefix = "absent"', run=IPC_ONLY
    )
    assert shell(CMAKE, "--build", ctest.build).returncode == 0
    good, required, broken = (f"s{index}/default/mpirun/soft/ipc" for index in range(3))

    whole = ctest("-j2", "--output-junit", "ctest.xml")
    assert whole.returncode != 0
    outcomes = {
        test.get("name"): test.get("status")
        for test in ElementTree.parse(ctest.build / "ctest.xml").iter("testcase")
    }
    assert outcomes == {good: "run", required: "fail", broken: "fail", "record": "fail"}
    assert (ctest.build / "results" / "junit.xml").exists()

    def verdicts(results):
        return [
            (case["name"], case["verdict"], case["expected"])
            for each in results.configurations
            for case in each["cases"]
        ]

    by_gamut = verdicts(gamut.run(options=["--device", "soft"], status=1))
    assert verdicts(Results(ctest.build / "results")) == by_gamut
    assert sorted(started(ctest("--rerun-failed"))) == ["record", required, broken]
    assert verdicts(Results(ctest.build / "results")) == by_gamut

    # The required case has still not passed, so choosing other tests does not turn the run green.
    for selection in (["-L", "s0"], ["-R", "^s0/"]):
        chosen = ctest(*selection)
        assert started(chosen) == [good, "record"]
        assert "1 tests failed out of 2" in chosen.stdout


def test_a_levels_label_chooses_the_level(gamut, ctest):
    gamut.write(MPICH, run='suites = ["datatypes"]')
    counts = []
    for level, arguments in (("smoke", ["-L", "smoke"]), ("standard", []), ("full", ["-L", "^full$", "-N"])):
        assert "soft/datatypes" in ctest(*arguments).stdout
        results = Results(ctest.build / "results")
        assert results.json["level"] == level
        counts.append(len(results.cases))
    assert counts[0] < counts[1] < counts[2]


def test_rerun_failed_finds_a_failure_whose_number_has_changed(gamut, ctest):
    bad = MPICH + 'require = ["ipc/transfer/device_to_device"]'
    gamut.write(bad, run=IPC_ONLY)
    assert ctest().returncode != 0
    gamut.write(MPICH, bad, run=IPC_ONLY)
    assert ctest("--rerun-failed").returncode != 0


def test_what_ctest_leaves_out_is_blocked_but_not_red(gamut, ctest):
    gamut.write(MPICH, MPICH, run=IPC_ONLY)
    assert ctest("-L", "s0").returncode == 0
    results = Results(ctest.build / "results")
    assert results.json["exit_status"] == 0
    assert {case["verdict"] for case in results.cases_of(1).values()} == {"blocked"}


def test_ctest_is_red_if_it_leaves_out_a_required_case(gamut, ctest):
    gamut.write(MPICH, MPICH + 'require = ["ipc/handle/async"]', run=IPC_ONLY)
    assert ctest("-R", "^s0/").returncode != 0
    assert ctest().returncode == 0


@pytest.mark.parametrize(
    ("stack", "message"),
    [
        (MPICH + 'require = ["ipc/nothing"]', "matches no case"),
        (MPICH + 'transprots = ["tcp"]', "did you mean 'transports'?"),
    ],
)
def test_ctest_goes_red_for_what_is_no_cases_fault(gamut, ctest, stack, message):
    gamut.write(stack, run=IPC_ONLY)
    run = ctest("--output-on-failure")
    assert run.returncode != 0
    assert message in run.stdout + run.stderr


def test_a_suite_that_is_all_unsupported_is_skipped_and_alone_is_no_success(gamut, ctest):
    gamut.write(MPICH, run=IPC_ONLY)
    assert shell(CMAKE, "-DGAMUT_DEVICE=none", ctest.build).returncode == 0
    run = ctest()
    assert "s0/default/mpirun/none/ipc (Skipped)" in run.stdout
    assert run.returncode != 0
