"""Each verdict, on the case that earned it, with a real MPI that the injector breaks."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import Results, need_softgpu, shell

HOST = "pingpong/*/host_to_host"
BLOCKING, NONBLOCKING, PERSISTENT, EXPECTED, UNEXPECTED, OFFSETS, LIMITS, HUGE, SPEED = FAMILIES = [
    f"pingpong/{family}/host_to_host"
    for family in (
        "blocking",
        "nonblocking",
        "persistent",
        "expected",
        "unexpected",
        "offsets",
        "limits",
        "huge",
        "speed",
    )
]
QUICK = (EXPECTED, UNEXPECTED, OFFSETS, LIMITS)
NO_DEVICE = 'device = "none"\nhang_timeout = 3'


def test_a_corrupt_byte_a_dropped_message_and_a_killed_rank(gamut, broken_mpich):
    gamut.write(broken_mpich(f"corrupt:{BLOCKING}", f"drop:{EXPECTED}", f"crash:{OFFSETS}"), run=NO_DEVICE)
    results = gamut.run(HOST, status=1)
    assert results.not_passed() == {BLOCKING: "fail", EXPECTED: "hang", OFFSETS: "crash"}
    assert len(results.cases) == len(FAMILIES)
    assert "1 of 1023 bytes wrong, first at offset 511" in results.cases[BLOCKING]["detail"]
    assert "died in this case" in results.cases[OFFSETS]["detail"]
    assert shell("sh", "-c", results.cases[BLOCKING]["reproduce"]).returncode == 1


def test_each_pingpong_family_can_fail(gamut, broken_mpich):
    gamut.write(broken_mpich(*(f"corrupt:{case}" for case in FAMILIES)), run=NO_DEVICE)
    assert gamut.run(HOST, status=1).not_passed() == dict.fromkeys(FAMILIES, "fail")


@pytest.mark.parametrize(
    ("fault", "verdict", "detail"),
    [
        ("overrun", "fail", "1 bytes written past the end"),
        ("shorten", "fail", "the status says 3000 bytes"),
        ("scribble", "fail", "in the send buffer"),
        ("refuse", "fail", "MPI_Send returned an error"),
        ("exit", "crash", "died in this case"),
        ("print_once", "noisy", "something failed"),
        ("print_late", "noisy", "something failed"),
    ],
)
def test_a_fault_is_blamed_on_its_case_alone(gamut, broken_mpich, fault, verdict, detail):
    gamut.write(broken_mpich(f"{fault}:{OFFSETS}"), run=NO_DEVICE)
    results = gamut.run(*QUICK, status=1)
    assert results.not_passed() == {OFFSETS: verdict}
    assert detail in results.cases[OFFSETS]["detail"]


@pytest.mark.parametrize("fault", ["print_once", "print_late"])
def test_an_error_that_is_printed_once_is_found_in_every_case_that_causes_it(gamut, broken_mpich, fault):
    gamut.write(broken_mpich(f"{fault}:{EXPECTED}", f"{fault}:{LIMITS}"), run=NO_DEVICE)
    assert gamut.run(*QUICK, status=1).not_passed() == {EXPECTED: "noisy", LIMITS: "noisy"}


def test_a_failure_that_needs_earlier_cases_stands(gamut, broken_mpich):
    gamut.write(broken_mpich(f"corrupt_unless_first:{OFFSETS}"), run=NO_DEVICE)
    results = gamut.run(*QUICK, status=1)
    assert results.not_passed() == {OFFSETS: "fail"}
    assert "pingpong.expected/host_to_host:" in results.cases[OFFSETS]["reproduce"]
    assert shell("sh", "-c", results.cases[OFFSETS]["reproduce"]).returncode == 1


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [("crash:MPI_Finalize", "crash"), ("print_once:MPI_Init", "noisy"), ("print_once:MPI_Finalize", "noisy")],
)
def test_a_failure_outside_the_cases_belongs_to_the_launch(gamut, broken_mpich, fault, verdict):
    gamut.write(broken_mpich(fault), run=NO_DEVICE)
    assert gamut.run(*QUICK, status=1).not_passed() == {"pingpong/launch": verdict}


def test_a_crash_in_mpi_init_blocks_the_cases(gamut, broken_mpich):
    gamut.write(broken_mpich("crash:MPI_Init"), run=NO_DEVICE)
    results = gamut.run(*QUICK, status=3)
    assert results.not_passed() == dict.fromkeys(QUICK, "blocked")
    assert "died in MPI_Init" in results.cases[OFFSETS]["detail"]


def test_a_gap_in_softgpu_is_shown_and_not_blamed_on_the_stack(gamut, broken_mpich):
    need_softgpu()
    gamut.write(broken_mpich(f"unmodelled:{OFFSETS}", f"crash:{LIMITS}"), run='device = "soft"')
    results = gamut.run(*QUICK, status=1)
    assert results.not_passed() == {LIMITS: "blocked"}
    assert results.cases[OFFSETS]["unmodelled"] == ["cuGraphCreate"]
    assert "softgpu does not model cuGraphCreate" in results.cases[LIMITS]["detail"]


def test_known_issues_excuse_their_symptom_and_are_reported_when_stale(gamut, broken_mpich):
    entry = '[[known_issue]]\ncases = "{}"\nwhen = {{ stack = "s0" }}\nverdict = "fail"\nsymptom = "{}"\n'
    entry += 'reason = "Injected."\nevidence = "This test."\n'
    (gamut.folder / "known.toml").write_text(
        entry.format(OFFSETS, "bytes wrong") + entry.format(LIMITS, "bytes wrong")
    )
    run = NO_DEVICE + '\nknown_issues = "known.toml"'
    gamut.write(broken_mpich(f"corrupt:{OFFSETS}"), run=run)
    assert gamut.run(*QUICK, status=0).cases[OFFSETS]["expected"]
    assert f"known.toml:8 no longer holds for {LIMITS}" in gamut.last.stdout
    gamut.run(OFFSETS, status=3)
    gamut.write(broken_mpich(f"overrun:{OFFSETS}"), run=run)
    gamut.run(*QUICK, status=1)


def test_only_the_shared_files_of_crashed_ranks_are_cleared_away(gamut, broken_mpich):
    bystander = Path("/dev/shm") / f"gamut-bystander-{gamut.folder.name}"
    bystander.touch()
    try:
        gamut.write(broken_mpich("shared_file:MPI_Init", f"crash:{OFFSETS}"), run=NO_DEVICE)
        gamut.run(*QUICK, status=1)
        assert list(Path("/dev/shm").glob("gamut-injector-*")) == []
        assert bystander.exists()
    finally:
        bystander.unlink()


def processes_of(gamut):
    """Those that work for this test: their command line names its folder."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_bytes().decode(errors="replace").split("\0")
            if any(str(gamut.folder) in word for word in words):
                found[int(process.name)] = words
        except OSError:
            continue
    return found


def start_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[19]), process


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_no_rank_outlives_a_hang_even_one_that_cannot_react(gamut, broken_mpich):
    gamut.write(broken_mpich(f"freeze:{OFFSETS}"), run=NO_DEVICE + '\nscratch = "."')
    assert gamut.run(OFFSETS, LIMITS, status=1).not_passed() == {OFFSETS: "hang"}
    assert processes_of(gamut) == {}
    assert list(gamut.folder.glob("gamut.*")) == []


def test_a_suite_that_runs_out_of_time_keeps_its_results(gamut, broken_mpich):
    gamut.write(broken_mpich(f"drop:{OFFSETS}"), run='device = "none"\nsuite_timeout = 4\nscratch = "."')
    results = gamut.run(*QUICK, status=1)
    assert results.not_passed() == {OFFSETS: "blocked", LIMITS: "blocked"}
    assert "suite_timeout" in results.cases[LIMITS]["detail"]
    assert processes_of(gamut) == {}


@pytest.mark.parametrize(
    ("victim", "how", "status"),
    [("run", signal.SIGINT, 130), ("run", signal.SIGKILL, -9), ("work", signal.SIGKILL, 1)],
)
def test_no_rank_outlives_an_interruption_and_results_survive(gamut, broken_mpich, victim, how, status):
    gamut.write(broken_mpich(f"drop:{OFFSETS}"), run='device = "none"\nhang_timeout = 100\nscratch = "."')
    with subprocess.Popen(gamut.command(*QUICK), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        try:
            wait_for(lambda: any(OFFSETS in log.read_text() for log in gamut.out.glob("jobs/*/output.log")))
            wait_for(
                lambda: any(UNEXPECTED in log.read_text() for log in gamut.out.glob("jobs/*/journal.jsonl"))
            )
            # A worker's parts have its command line, and start after it.
            target = min(
                (pid for pid, words in processes_of(gamut).items() if words[1] == victim), key=start_of
            )
            os.kill(target, how)
            assert run.wait(timeout=60) == status
        finally:
            run.kill()
    wait_for(lambda: processes_of(gamut) == {})
    assert Results(gamut.out).not_passed() == {OFFSETS: "blocked", LIMITS: "blocked"}


def test_a_suite_that_is_cut_off_after_its_last_case_is_not_green(gamut, broken_mpich):
    gamut.write(broken_mpich(f"stall_in_finalize:{OFFSETS}"), run='device = "none"\nsuite_timeout = 4')
    results = gamut.run(OFFSETS, status=1)
    assert results.not_passed() == {"pingpong/launch": "blocked"}
    assert "suite_timeout" in results.cases["pingpong/launch"]["detail"]
