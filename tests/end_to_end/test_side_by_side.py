"""A suite's launches run side by side, and the run says how far it has got."""

import os
import pty
import re
import signal
import subprocess
import time

from conftest import Results, need, need_programs

NO_DEVICE = 'device = "none"\n'
EXPECTED, OFFSETS, SPEED = (f"pingpong/{each}/host_to_host" for each in ("expected", "offsets", "speed"))
SEND = "p2p/send/host_to_host"
HANGS, SOUND = (f"collectives/allgatherv/{variant}host_to_host" for variant in ("strided/", ""))
DEBIANS_OPEN_MPI = 'mpicxx = "mpicxx.openmpi"\ntransports = ["default"]\n'
TWO_CORES = ["--jobs", "2"]


def test_a_recorded_hang_gets_a_launch_to_itself_and_its_whole_time(gamut):
    need_programs("mpicxx.openmpi")
    gamut.write(DEBIANS_OPEN_MPI, run=NO_DEVICE + "hang_timeout = 5")
    results = gamut.run(HANGS, SOUND, options=TWO_CORES, status=0)
    assert results.not_passed() == {HANGS: "hang"}
    assert results.cases[HANGS]["seconds"] >= 5
    log = (gamut.out / results.configurations[0]["logs"]["collectives"]).read_text()
    assert sorted(re.findall(r"^\$ .*\n--- (collectives/.*)", log, re.MULTILINE)) == [SOUND, HANGS]


def test_a_plugin_in_the_home_folder_makes_another_stack(gamut, monkeypatch):
    need_programs("mpicxx.openmpi")
    monkeypatch.setenv("HOME", str(gamut.folder))
    gamut.write(DEBIANS_OPEN_MPI, run=NO_DEVICE)
    gamut.run(SEND, status=0)
    before = gamut.out.rename(gamut.folder / "before")
    plugins = gamut.folder / ".openmpi" / "components"
    plugins.mkdir(parents=True)
    (plugins / "plugin.so").write_text("")
    gamut.run(SOUND, status=0)
    command = [gamut.command()[0], "merge", before, gamut.out, "--out", gamut.folder / "merged"]
    merged = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (merged.returncode, "other files of settings" in merged.stderr) == (2, True)


def test_no_part_hides_what_went_wrong_at_the_end_of_another(gamut, broken_mpich):
    faults = (f"print_late:{EXPECTED}", f"stall_in_finalize:{SPEED}")
    gamut.write(broken_mpich(*faults), run=NO_DEVICE + "hang_timeout = 1")
    cases = gamut.run(EXPECTED, SPEED, options=TWO_CORES, status=1).cases
    assert (cases[EXPECTED]["verdict"], cases["pingpong/launch"]["verdict"]) == ("noisy", "hang")


def test_the_failures_of_two_parts_outside_their_cases_are_both_kept(gamut, broken_mpich):
    faults = (f"crash_in_finalize:{EXPECTED}", f"stall_in_finalize:{SPEED}")
    gamut.write(broken_mpich(*faults), run=NO_DEVICE + "hang_timeout = 1")
    launch = gamut.run(EXPECTED, SPEED, options=TWO_CORES, status=1).cases["pingpong/launch"]
    assert {failure["kind"] for failure in launch["failures"]} == {"crash", "hang"}


def parent_of(process):
    return int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(process)]))


def test_a_part_that_is_killed_in_finalize_is_no_pass(gamut, broken_mpich):
    gamut.write(broken_mpich(f"stall_in_finalize:{EXPECTED}"), run=NO_DEVICE)
    run = subprocess.Popen(gamut.command(EXPECTED, options=TWO_CORES), stdout=subprocess.PIPE, text=True)
    deadline = time.monotonic() + 300
    while not any(EXPECTED in file.read_text() for file in gamut.out.glob("jobs/*/journal.jsonl")):
        assert run.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)
    found = subprocess.check_output(["pgrep", "-f", f"gamut work {gamut.out}"])
    workers = [int(word) for word in found.split()]
    (part,) = (worker for worker in workers if parent_of(worker) in workers)
    os.kill(part, signal.SIGKILL)
    run.communicate(timeout=60)
    assert run.returncode == 1
    assert "was killed by signal 9" in Results(gamut.out).cases["pingpong/launch"]["detail"]


def test_a_log_gets_a_line_for_each_suite(gamut, broken_mpich):
    gamut.write(broken_mpich(f"corrupt:{OFFSETS}"), run=NO_DEVICE)
    gamut.run(OFFSETS, EXPECTED, SEND, status=1)
    lines = re.findall(r"^gamut: [12]/2 s0/\S+/(\w+): (.*) \((\d+) cases?, ", gamut.last.stderr, re.MULTILINE)
    assert sorted(lines) == [("p2p", "ok", "1"), ("pingpong", "FAILED, 1 unexpected", "2")]
    assert "\r" not in gamut.last.stderr


def test_a_terminal_gets_one_line_of_progress(gamut, broken_mpich):
    need(os.path.exists("/dev/ptmx"), "a pseudo-terminal")
    gamut.write(broken_mpich(f"corrupt:{EXPECTED}", f"pause:{OFFSETS}"), run=NO_DEVICE)
    screen, terminal = pty.openpty()
    command = gamut.command(EXPECTED, OFFSETS, SEND)
    run = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=terminal, env={**os.environ, "TERM": "xterm"}, timeout=300
    )
    shown = os.read(screen, 65536).decode()
    os.close(terminal)
    os.close(screen)
    assert run.returncode == 1
    assert re.search(r"\r[12]/3 cases, 1 failed, about \d+ s left \| pingpong on s0/default", shown), shown
    assert "pingpong: FAILED" in shown and "p2p: ok" not in shown
    assert shown.endswith("\r\x1b[K")
