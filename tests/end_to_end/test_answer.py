"""A run ends with a few lines that a person can act on."""

import html
import re

import pytest
from conftest import GAMUT, need_programs, need_softgpu, shell

NO_DEVICE = 'device = "none"\n'
EXPECTED, OFFSETS, LIMITS = (f"pingpong/{each}/host_to_host" for each in ("expected", "offsets", "limits"))


def test_a_green_run_is_short_and_hides_neither_defects_nor_the_lack_of_device_cases(gamut, broken_mpich):
    need_softgpu()
    gamut.write(broken_mpich(), run='device = "soft"\nlevel = "smoke"')
    results = gamut.run(status=0)
    lines = gamut.last.stdout.splitlines()
    assert len(lines) <= 25
    assert max(len(line) for line in lines if not line.startswith("Report:")) <= 120
    own = next(each for each in results.configurations if each["stack"] == "s0")
    tested = [case for case in own["cases"] if case["verdict"] != "unsupported"]
    assert len(results.configurations) == 2
    assert len(tested) < len(own["cases"])
    passed = sum(case["verdict"] == "pass" for case in tested)
    assert lines[0].startswith(f"OK: nothing new is broken. {passed} of {len(tested)} cases passed")
    assert re.match(r"s0 \(mpich [\d.]+\) has \d+ known defects", lines[1])
    assert lines[2].startswith("  wrong data: ")
    for record in ("summary.md", "report.html"):
        text = html.unescape((gamut.out / record).read_text())
        for words in ("nothing new is broken", "can give wrong data silently", "No device case ran", "Next:"):
            assert words in text, record


def test_wrong_data_names_the_call_with_its_datatype_count_and_operation(gamut, broken_mpich):
    gamut.write(broken_mpich("sum_in_single_precision"), run=NO_DEVICE)
    case = gamut.run("collectives/allreduce/sum_double/host_to_host", status=1).cases.popitem()[1]
    failure = case["failures"][0]
    assert (failure["call"], failure["datatype"], failure["operation"]) == (
        "MPI_Allreduce",
        "MPI_DOUBLE",
        "MPI_SUM",
    )
    assert f"MPI_Allreduce of {failure['count']} MPI_DOUBLE with MPI_SUM" in gamut.last.stdout
    assert "MPI_Allreduce on host memory delivers wrong data" in gamut.last.stdout


def test_a_crash_names_its_function_and_unlike_crashes_stay_apart(gamut, broken_mpich):
    gamut.write(broken_mpich(f"segfault:{OFFSETS}", f"trap:{LIMITS}"), run=NO_DEVICE)
    cases = gamut.run(EXPECTED, OFFSETS, LIMITS, status=1).cases
    functions = [cases[name]["failures"][0]["function"] for name in (OFFSETS, LIMITS)]
    assert functions == ["injector_segfault", "injector_trap"]
    assert gamut.last.stdout.count("1 crash (") == 2


def test_a_cause_is_printed_once_and_dropped_if_its_workaround_changes_nothing(gamut):
    need_programs("mpicxx.openmpi")
    wrapper = gamut.folder / "complain"
    stack = 'mpicxx = "mpicxx.openmpi"\ntransports = ["sm"]'
    message = "PMIX ERROR: ERROR in file gds_ds12_lock_pthread.c at line 168"
    for condition, diagnoses in (('[ "$PMIX_MCA_gds" = hash ]', ["pmix-dstore-lock"]), ("false", [])):
        wrapper.write_text(f'#!/bin/sh\n{condition} || echo "{message}" >&2\nexec "$@"\n')
        wrapper.chmod(0o755)
        gamut.write(stack, stack, run=NO_DEVICE + f'wrapper = ["{wrapper}"]')
        assert gamut.run(EXPECTED, status=1).cases["pingpong/launch"]["diagnoses"] == diagnoses
        assert gamut.last.stdout.count("PMIx's shared-memory store") == len(diagnoses)


def test_a_python_traceback_keeps_its_last_line(gamut, broken_mpich):
    script = gamut.folder / "deep.py"
    calls = "".join(f"def f{depth}(): f{depth + 1}()\n" for depth in range(40))
    script.write_text(calls + "def f40(): raise ValueError('the halo is empty')\nf0()\n")
    gamut.write(broken_mpich(), run=NO_DEVICE)
    ran = shell(GAMUT, "watch", gamut.matrix, "--out", gamut.out, "--ranks", "1", "--", "python3", script)
    assert ran.returncode == 1
    assert "ValueError: the halo is empty" in (gamut.out / "results.json").read_text()
    assert "ValueError: the halo is empty" in ran.stdout.partition("output:")[2]


@pytest.mark.parametrize("option", [[], ["--verbose"]])
def test_the_tables_fit_a_terminal(gamut, broken_mpich, option):
    need_softgpu()
    gamut.write(broken_mpich(), run='device = "soft"')
    gamut.run("pingpong/expected/*", options=option, status=0)
    assert ("configuration" in gamut.last.stdout) == bool(option)
    table = (gamut.out / "table.txt").read_text().splitlines()
    assert max(len(line) for line in table if line.startswith(("configuration", "s0/"))) <= 120
