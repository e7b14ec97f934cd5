"""An excuse explains one failure, and no route turns a failure green or blames the wrong party."""

import json

import pytest
from conftest import GAMUT, Results, compiled, shell

NO_DEVICE = 'device = "none"\n'
EXPECTED, OFFSETS, LIMITS = (f"pingpong/{each}/host_to_host" for each in ("expected", "offsets", "limits"))
ISENDRECV = "p2p/isendrecv/host_to_host"
ADVICE = "p2p/truncation/host_to_host"


def kinds(case):
    return {(failure["kind"], failure.get("known_defect")) for failure in case["failures"]}


def test_wrong_data_does_not_hide_behind_a_defect_of_the_status(gamut, broken_mpich):
    gamut.write(broken_mpich(), run=NO_DEVICE)
    known = gamut.run(ISENDRECV, EXPECTED, status=0).cases[ISENDRECV]
    assert (known["excuse"], kinds(known)) == ("known_defect", {("wrong_status", "isendrecv-status")})

    gamut.write(broken_mpich(f"corrupt:{ISENDRECV}"), run=NO_DEVICE)
    both = gamut.run(ISENDRECV, EXPECTED, status=1).cases[ISENDRECV]
    assert "excuse" not in both
    assert kinds(both) == {("wrong_status", "isendrecv-status"), ("wrong_data", None)}
    assert "MPI_Isendrecv on host memory delivers wrong data" in gamut.last.stdout


@pytest.mark.parametrize("fault", ["garbled_event", "huge_event", "no_events"])
def test_trouble_with_the_events_is_neither_a_pass_nor_the_mpis_fault(gamut, broken_mpich, fault):
    gamut.write(broken_mpich(f"{fault}:{OFFSETS}"), run=NO_DEVICE)
    assert gamut.run(EXPECTED, OFFSETS, status=1).not_passed() == {OFFSETS: "blocked"}


def test_advice_excuses_no_crash(gamut, broken_mpich):
    gamut.write(broken_mpich(f"crash_in_receive:{ADVICE}"), run=NO_DEVICE)
    case = gamut.run(ADVICE, EXPECTED, status=1).cases[ADVICE]
    assert (case["advice"], case["verdict"], case["expected"]) == (True, "crash", False)


def test_a_stack_that_is_mended_but_slow_no_longer_hangs(gamut, broken_mpich):
    (gamut.folder / "known.toml").write_text(
        f'[[known_issue]]\ncases = "{OFFSETS}"\nwhen = {{ stack = "s0" }}\nverdict = "hang"\n'
        'reason = "It used to hang."\nevidence = "An earlier run."\n'
    )
    gamut.write(broken_mpich(f"pause:{OFFSETS}"), run=NO_DEVICE + 'known_issues = ["known.toml"]')
    assert gamut.run(OFFSETS, EXPECTED, status=0).not_passed() == {}
    assert "no longer holds" in gamut.last.stdout


def test_a_baseline_excuses_only_the_same_failure(gamut, broken_mpich):
    gamut.write(broken_mpich(f"shorten:{OFFSETS}"), run=NO_DEVICE)
    gamut.run(OFFSETS, EXPECTED, status=1)
    old = gamut.out.rename(gamut.folder / "old")
    assert gamut.run(OFFSETS, EXPECTED, options=["--baseline", old], status=0).cases[OFFSETS][
        "as_in_baseline"
    ]
    gamut.write(broken_mpich(f"scribble:{OFFSETS}"), run=NO_DEVICE)
    assert not gamut.run(OFFSETS, EXPECTED, options=["--baseline", old], status=1).cases[OFFSETS]["expected"]
    assert shell(GAMUT, "compare", old, gamut.out).returncode == 1


def test_runs_of_a_library_that_has_changed_are_neither_merged_nor_accepted(gamut):
    runs = []
    for version, case in ((1, EXPECTED), (1, OFFSETS), (2, OFFSETS)):
        library = compiled(gamut.folder, "libextra.so", f"int version = {version};", "-shared")
        stack = f'mpicxx = "mpicxx.mpich"\ntransports = ["default"]\nenv.LD_PRELOAD = "{library}"'
        gamut.write(stack, run=NO_DEVICE)
        gamut.run(case, status=0)
        runs.append(gamut.out.rename(gamut.folder / f"run{len(runs)}"))
    file = gamut.folder / "accept.toml"
    file.write_text(f'[[require]]\ncases = ["{EXPECTED}", "{OFFSETS}"]\n')
    for command in (["accept", file], ["merge", "--out", gamut.out]):
        assert shell(GAMUT, *command, runs[0], runs[1]).returncode == 0
        refused = shell(GAMUT, *command, runs[0], runs[2])
        assert (refused.returncode, f"{library} has changed" in refused.stderr) == (2, True)


def stored(folder, name, *configurations, **members):
    """A run in the format of the first release, which lists no failures."""
    document = {
        "schema": 1,
        **members,
        "configurations": [
            {"id": f"{stack}/ucx/mpirun/cuda", "stack": stack, "device": "cuda", "cases": cases}
            | {"transport": "ucx", "launcher": "mpirun", "placement": "same-gpu"}
            for stack, cases in configurations
        ],
    }
    (folder / name).write_text(json.dumps(document))
    return folder / name


def result(name, verdict="pass", **more):
    outcome = (
        {"expected": True} if verdict == "pass" else {"expected": False, "detail": "x", "reproduce": "x"}
    )
    return {"name": name, "suite": "pingpong", "verdict": verdict, **outcome, **more}


def test_compare_sees_a_failure_in_a_new_configuration_and_one_that_got_worse(tmp_path):
    old = stored(tmp_path, "old.json", ("a", [result(OFFSETS, "fail"), result(LIMITS)]))
    same = ("a", [result(OFFSETS, "fail"), result(LIMITS)])
    for status, configurations in [
        (0, [same, ("b", [result(LIMITS)])]),
        (1, [same, ("b", [result(LIMITS, "fail")])]),
        (1, [("a", [result(OFFSETS, "crash"), result(LIMITS)])]),
    ]:
        assert (
            shell(GAMUT, "compare", old, stored(tmp_path, "new.json", *configurations)).returncode == status
        )


def test_a_crash_at_a_length_that_used_to_work_is_a_regression(tmp_path):
    def crashing_at(count):
        failure = {"kind": "crash", "text": "rank 1 died", "call": "MPI_Recv", "count": count}
        cases = [result(OFFSETS, "crash", failures=[failure]), result(LIMITS)]
        return stored(tmp_path, f"{count}.json", ("a", cases))

    short, long = crashing_at(1), crashing_at(4096)
    assert shell(GAMUT, "compare", long, short).returncode == 1
    assert shell(GAMUT, "compare", short, long).returncode == 0


def test_merge_removes_the_draft_of_a_killed_merge_and_no_file_of_the_user(tmp_path):
    run = stored(tmp_path, "results.json.part1", ("a", [result(OFFSETS)]), exit_status=0)
    draft = tmp_path / "results.json.gamut-draft-123"
    draft.write_text('{"schema":1,')
    assert shell(GAMUT, "merge", run, "--out", tmp_path).returncode == 0
    assert (run.exists(), draft.exists()) == (True, False)


def test_merge_hides_neither_a_required_case_nor_a_judgement(tmp_path):
    good = stored(tmp_path, "good.json", ("a", [result(OFFSETS), result(LIMITS)]))
    unmet = {"name": "ours", "met": False, "detail": "too slow"}
    for index, (cases, members) in enumerate(
        [
            ([result(OFFSETS, "blocked", required=True), result(LIMITS)], {}),
            ([result(LIMITS)], {"acceptance": [unmet]}),
            ([result(LIMITS)], {"baseline": unmet}),
        ]
    ):
        bad = stored(tmp_path, "bad.json", ("a", cases), **members)
        for runs in ((good, bad), (bad, good)):
            out = tmp_path / f"{index}-{runs[0].stem}"
            assert shell(GAMUT, "merge", *runs, "--out", out).returncode == 1
            assert Results(out).json["exit_status"] == 1
