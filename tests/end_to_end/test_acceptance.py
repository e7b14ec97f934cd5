"""Leaving cases out, holding a run to an acceptance file, and saying where a record comes from."""

import gzip
import html
import json
import os
import platform
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import GAMUT, SOURCE, Results, need, need_programs, shell

MPICH = 'mpicxx = "mpicxx.mpich"\ntransports = ["default"]\n'
PINGPONG = 'device = "none"\nsuites = ["pingpong"]\n'
BLOCKING, EXPECTED, OFFSETS, SPEED = (
    f"pingpong/{family}/host_to_host" for family in ("blocking", "expected", "offsets", "speed")
)
BOTH = f'cases = ["{BLOCKING}", "{OFFSETS}"]\n'
RECORDS = ("results.json", "junit.xml", "summary.md", "table.txt", "report.html")


@pytest.fixture
def mpich(gamut):
    need_programs("mpicxx.mpich")
    gamut.write(MPICH, run=PINGPONG)
    return gamut


def acceptance_file(folder, requirement):
    file = folder / "accept.toml"
    file.write_text(requirement if requirement.startswith("[[") else f"[[require]]\n{requirement}\n")
    return file


def accept(folder, requirement, *runs, status):
    ran = shell(GAMUT, "accept", acceptance_file(folder, requirement), *runs)
    assert ran.returncode == status, ran.stdout + ran.stderr
    return ran.stdout


def case(name, verdict="pass", **more):
    suite = name.split("/")[0]
    return {"name": name, "suite": suite, "verdict": verdict, "expected": verdict == "pass", **more}


def configuration(*cases, transport="ucx", placement="same-gpu", **left_out):
    return {
        "id": f"ours/{transport}/srun:{placement}/cuda",
        "stack": "ours",
        "launcher": "srun",
        "device": "cuda",
        "placement": placement,
        "left_out": {"level": "standard", **left_out},
        "cases": cases,
    }


def stored(folder, *configurations, name="run.json", **more):
    (folder / name).write_text(json.dumps({"schema": 1, "configurations": configurations, **more}))
    return folder / name


def test_excluded_cases_do_not_run_and_the_answer_says_so(mpich):
    mpich.write(MPICH + f'exclude = "{EXPECTED}"', run=PINGPONG + f'exclude = ["{SPEED}"]')
    chosen = [BLOCKING, EXPECTED, OFFSETS, SPEED]
    assert list(mpich.run(*chosen, options=["--exclude", OFFSETS], status=0).cases) == [BLOCKING]
    assert "\nExcluded: 3 cases, by pingpong/" in mpich.last.stdout
    resumed = shell(*mpich.command(*chosen, options=["--resume"]))
    assert resumed.returncode == 2 and f"--exclude {OFFSETS}" in resumed.stderr


def test_an_exclude_that_matches_no_case_is_refused(mpich):
    def listing(*options):
        return shell(GAMUT, "list", mpich.matrix, *options)

    for pattern in ("pingpong/blokcing/*", "pinpong/*"):
        ran = listing("--exclude", pattern)
        assert ran.returncode == 2 and f"--exclude '{pattern}' matches no case" in ran.stderr
    # The first is of the level full, and the second of a suite that this run does not list.
    assert listing("--exclude", "pingpong/huge/host_to_device", "--exclude", "rma/put/*").returncode == 0
    mpich.write(MPICH + 'exclude = "pingpong/x"', run=PINGPONG)
    assert re.search(r"matrix.toml:\d+: exclude 'pingpong/x' matches no case", listing().stderr)


def test_excluding_a_required_case_fails_the_run(mpich):
    mpich.write(MPICH + 'require = "pingpong/*/host_to_host"', run=PINGPONG)
    mpich.run(BLOCKING, OFFSETS, options=["--exclude", OFFSETS], status=1)
    assert f"{OFFSETS}, which the run excludes" in " ".join(mpich.last.stdout.split())
    mpich.run(BLOCKING, OFFSETS, options=["--exclude", OFFSETS, "--no-require"], status=0)


def test_a_filtered_run_is_not_accepted_until_the_rest_has_run(mpich):
    held = ["--accept", acceptance_file(mpich.folder, 'cases = "pingpong/*/host_to_host"')]
    mpich.run(BLOCKING, options=held, status=1)
    assert "NOT ACCEPTED" in mpich.last.stdout and EXPECTED in mpich.last.stdout
    first = mpich.out.rename(mpich.folder / "first")
    assert f"1 case of the level standard did not run: {OFFSETS}" in accept(
        mpich.folder, BOTH, first, status=1
    )
    assert "suite did not run at the level standard: rma" in accept(
        mpich.folder, 'cases = "rma/*"', first, status=1
    )
    mpich.run(OFFSETS, status=0)
    assert "2 cases passed" in accept(mpich.folder, BOTH, first, mpich.out, status=0)
    whole = mpich.folder / "whole"
    held = ["--accept", acceptance_file(mpich.folder, BOTH)]
    assert shell(GAMUT, "merge", first, mpich.out, "--out", whole, *held).returncode == 0
    accept(mpich.folder, BOTH, whole, status=0)
    assert EXPECTED in accept(mpich.folder, 'cases = "pingpong/*/host_to_host"', whole, status=1)


def test_a_smoke_run_is_not_accepted(mpich):
    held = ["--accept", acceptance_file(mpich.folder, 'abilities = "host-memory"')]
    mpich.write(MPICH, MPICH, run=PINGPONG)
    results = mpich.run(options=["--level", "smoke", *held], status=1)
    assert EXPECTED in results.json["acceptance"][0]["detail"]
    assert [each["left_out"]["lists"] for each in results.configurations] == [[0], [0]]


def test_shards_are_accepted_only_together(mpich):
    mpich.write(MPICH, MPICH, run=PINGPONG)
    shards = [mpich.folder / name for name in "ab"]
    for index, mpich.out in enumerate(shards):
        mpich.run(OFFSETS, options=["--shard", f"{index + 1}/2"], status=0)
    requirement = f'cases = "{OFFSETS}"'
    assert f"did not run: {OFFSETS}" in accept(mpich.folder, requirement, shards[0], status=1)
    accept(mpich.folder, requirement, *shards, status=0)


def test_a_stack_whose_cases_are_all_excluded_is_not_accepted(mpich):
    mpich.write(MPICH, MPICH + 'exclude = "*"', run=PINGPONG)
    mpich.run(OFFSETS, status=0)
    said = accept(mpich.folder, f'cases = "{OFFSETS}"', mpich.out, status=1)
    assert "s1/default/mpirun/none: 1 case of the level standard did not run" in said


def test_a_damaged_list_of_what_was_left_out_is_refused(tmp_path):
    run = stored(tmp_path, configuration(case(BLOCKING), lists=[0]))
    damaged = shell(GAMUT, "accept", acceptance_file(tmp_path, BOTH), run)
    assert damaged.returncode == 2 and "which 'left_out_lists' lacks" in damaged.stderr


def test_results_that_do_not_say_what_they_left_out_meet_nothing(tmp_path):
    old = configuration(case(BLOCKING))
    del old["left_out"]
    run = stored(tmp_path, old)
    assert shell(GAMUT, "merge", run, "--out", tmp_path / "merged").returncode == 0
    for each in (run, tmp_path / "merged"):
        assert "run them again with this Gamut" in accept(tmp_path, f'cases = "{BLOCKING}"', each, status=1)


def test_open_mpis_recorded_verdicts_meet_the_manuals_example(tmp_path):
    manual = (SOURCE / "docs" / "acceptance.md").read_text()
    example = re.search(r"```toml\n(\[\[require\]\].*?)```", manual, re.DOTALL)[1]
    baseline = json.loads(gzip.decompress((SOURCE / "results/baselines/default.json.gz").read_bytes()))
    [recorded] = [each for each in baseline["configurations"] if each["id"].startswith("ompi-5.0/smcuda/")]
    # The verdicts are as recorded. Only the hardware is made up: sixteen nodes with fast links.
    speed = {"latency_us": 3, "bandwidth_mb_s": 20000, "speed_over_staging": 9}
    cases = [{**each, "metrics": speed} for each in recorded["cases"]]
    links = {"ends": 16, "worst_latency_us": 4, "worst_bandwidth_mb_s": 19000}
    nodes = case("fabric/nodes/device_to_device", metrics=links)
    run = stored(tmp_path, configuration(*cases), configuration(*cases, nodes, placement="cross-node"))
    assert "nodes: at least 16; the worst measured is 16" in accept(tmp_path, example, run, status=0)


def assert_in_each_record(out, *facts):
    for name in RECORDS:
        text = html.unescape((out / name).read_text()).replace("\\", "")
        assert [fact for fact in facts if fact not in text] == [], name


def test_every_record_says_where_it_comes_from(mpich):
    batch = {"FLUX_JOB_ID": "job-4711", "SLURM_CLUSTER_NAME": "<big>", "LOADEDMODULES": "gcc/12:cuda/12.4"}
    secret = ["--wrapper", "env API_TOKEN=hunter-two-two"]
    results = mpich.run(OFFSETS, options=secret, env={**batch, "TZ": "XYZ-9"}, status=0)
    origin = results.json["origin"]
    date = datetime.strptime(origin["date"], "%Y-%m-%dT%H:%M:%S%z")
    assert abs(datetime.now(UTC) - date) < timedelta(minutes=30)
    assert shell(GAMUT, "--version").stdout.split() == ["gamut", origin["version"]]
    facts = [origin["date"], origin["version"], f"--filter {OFFSETS}", "job-4711", "<big>", "cuda/12.4"]
    facts += [platform.node(), platform.release(), platform.machine()]
    if shutil.which("dpkg-query"):
        facts.append("libmpich12_" + shell("dpkg-query", "-Wf", "${Version}", "libmpich12").stdout)
    assert_in_each_record(mpich.out, *facts)
    assert "job-4711" not in mpich.last.stdout
    assert not any(b"hunter-two" in file.read_bytes() for file in mpich.out.rglob("*") if file.is_file())
    assert "<big>" not in (mpich.out / "report.html").read_text() + (mpich.out / "summary.md").read_text()
    assert ElementTree.parse(mpich.out / "junit.xml").find(".//property[@name='cluster']") is not None
    assert (mpich.out / "results.json").read_text().startswith('{"schema":1,"exit_status":')

    merged = mpich.folder / "merged"
    shell(GAMUT, "merge", mpich.out, "--out", merged)
    assert_in_each_record(merged, *facts, "gamut merge")
    assert Results(merged).json["merged_from"] == [origin]

    shell(GAMUT, "report", mpich.out, merged, "--out", mpich.folder)
    version = results.configurations[0]["versions"]["mpi"]
    for folder in (mpich.out, merged):
        assert (
            f"{folder}, {origin['date']}; s0: mpich {version}" in (mpich.folder / "report.html").read_text()
        )

    # Another job is no reason to run a finished suite again.
    [journal] = mpich.out.glob("jobs/*/journal.jsonl")
    written = journal.stat().st_mtime_ns
    mpich.run(OFFSETS, options=[*secret, "--resume"], env={**batch, "FLUX_JOB_ID": "job-4712"}, status=0)
    assert journal.stat().st_mtime_ns == written


def test_watch_records_the_stacks_modules_and_conda_builds(mpich):
    need(Path("/usr/share/modules/init/bash").exists(), "environment-modules")
    (mpich.folder / "modules" / "site").mkdir(parents=True)
    (mpich.folder / "modules" / "site" / "2.5").write_text("#%Module\n")
    records = mpich.folder / "prefix" / "conda-meta"
    records.mkdir(parents=True)
    for build in ("mpich-4.0.2-h1_100", "ucx-1.20.1-h2_0", "zlib-1.3-h3_0"):
        (records / f"{build}.json").write_text("{}")
    wrapper = shutil.which("mpicxx.mpich")
    mpich.write(f'mpicxx = "{wrapper}"\nprefix = "prefix"\nmodules = "site"', run=PINGPONG)
    modules = {**os.environ, "MODULEPATH": str(mpich.folder / "modules")}
    ran = shell(GAMUT, "watch", mpich.matrix, "--out", mpich.out, "--", "true", env=modules)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert Results(mpich.out).configurations[0]["packages"] == ["mpich-4.0.2-h1_100", "ucx-1.20.1-h2_0"]
    assert_in_each_record(mpich.out, "gamut watch", "site/2.5", "ucx-1.20.1-h2_0")


def test_a_recorded_baseline_names_no_machine(tmp_path):
    for folder in ("ci", "build/baseline", "results/baselines"):
        (tmp_path / folder).mkdir(parents=True)
    script = shutil.copy(SOURCE / "ci" / "record-baseline", tmp_path / "ci")
    (tmp_path / "ci" / "run-matrix").symlink_to(shutil.which("true"))
    private = {"command": 'gamut run "/home/me"', "modules": ["a/1", "b/2"], "job": "7", "cluster": "big"}
    origin = {"date": f"today on node {platform.node()}", **private, "host": platform.node()}
    (tmp_path / "build/baseline/results.json").write_text(json.dumps({"origin": origin}, separators=",:"))
    assert shell(script).returncode == 0
    recorded = json.loads(gzip.decompress((tmp_path / "results/baselines/default.json.gz").read_bytes()))
    public = {"date": "today on node localhost", "command": "ci/record-baseline", "host": "localhost"}
    assert recorded["origin"] == public
