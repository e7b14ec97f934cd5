"""Finding stacks, and Debian's MPIs, which are not GPU-aware."""

import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import GAMUT, Results, need, need_programs, need_softgpu, shell

HOST = "pingpong/offsets/host_to_host"
DEVICE = "pingpong/offsets/device_to_device"
MPICH = 'mpicxx = "mpicxx.mpich"\ntransports = ["default"]\n'


@pytest.fixture(autouse=True)
def debian_mpis():
    need_programs("mpicxx.openmpi", "mpicxx.mpich")


@pytest.fixture
def prefix(tmp_path):
    """Debian's MPICH, laid out as a site would install it."""
    folder = tmp_path / "opt" / "mpi"
    (folder / "bin").mkdir(parents=True)
    (folder / "bin" / "mpicxx").symlink_to(shutil.which("mpicxx.mpich"))
    return folder


@pytest.mark.parametrize(("mpi", "transports"), [("openmpi", '["sm", "tcp", "ucx"]'), ("mpich", '["ucx"]')])
def test_host_cases_pass_and_device_cases_are_unsupported(gamut, mpi, transports):
    need_softgpu()
    stack = f'mpicxx = "mpicxx.{mpi}"\ntransports = {transports}\n'
    gamut.write(stack, run='device = "soft"')
    results = gamut.run("pingpong/offsets/*", "ipc/transfer/*", status=0)
    for configuration in results.configurations:
        assert configuration["mpi"] == mpi
        assert not any(configuration["claims"].values())
        for case in configuration["cases"]:
            kinds = set(case["name"].split("/")[2].split("_to_"))
            assert case["verdict"] == ("pass" if kinds <= {"host", "pinned"} else "unsupported"), case

    gamut.write(stack + f'require = ["{DEVICE}"]', run='device = "soft"')
    assert not gamut.run(HOST, DEVICE, status=1).cases[DEVICE]["expected"]


def test_a_requirement_that_matches_nothing_fails_the_run(gamut):
    gamut.write(MPICH + 'require = ["pingpong/ofsets/host_to_host"]')
    (unmet,) = gamut.run(HOST, status=1).json["unmet_requirements"]
    assert "matrix.toml:7: " in unmet
    assert f"the nearest is '{HOST}'" in unmet


def test_a_narrowed_run_can_waive_what_it_leaves_out(gamut):
    gamut.write(MPICH + 'require = ["ipc/transfer/device_to_device"]')
    narrowed = ("--suite", "pingpong")
    (unmet,) = gamut.run(HOST, status=1, options=narrowed).json["unmet_requirements"]
    assert "which leaves out ipc; --no-require" in unmet
    gamut.run(HOST, status=0, options=(*narrowed, "--no-require"))


def test_a_level_without_cases_is_named(gamut):
    gamut.write(MPICH)
    run = shell(*gamut.command(options=("--suite", "uninit", "--level", "smoke", "--transport", "default")))
    assert run.returncode == 3
    assert "no case of the level smoke" in run.stderr


def test_a_run_in_which_nothing_passed_is_not_a_success(gamut):
    gamut.write(MPICH)
    assert gamut.run(DEVICE, status=3).not_passed() == {DEVICE: "unsupported"}


def test_without_a_matrix_the_mpi_on_path_is_tested(gamut, prefix):
    env = {**os.environ, "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    assert shell(GAMUT, "run", "--filter", HOST, cwd=gamut.folder, env=env).returncode == 0
    configurations = Results(gamut.folder / "gamut-results").configurations
    assert [(each["mpi"], each["transport"]) for each in configurations] == [
        ("mpich", "default"),
        ("mpich", "ucx"),
    ]


def test_a_broken_stack_is_blocked_and_the_others_run(gamut, prefix):
    gamut.write(
        'prefix = "opt/mpi"\ntransports = ["default"]',
        'prefix = "opt/mpj"',
        MPICH + 'ldflags = "-lno_such_library"',
        'mpicxx = "mpicxx.mpich"\ntransports = ["smcuda"]',
        MPICH + 'mpirun = "mpirun.openmpi"',
        'prefix = "opt/absent"\noptional = true',
    )
    results = gamut.run(HOST, status=1)
    good, missing, unlinked, lacking, mismatched = results.configurations
    assert good["cases"][0]["verdict"] == "pass"
    assert "matrix.toml:9: there is no folder" in missing["blocked"]
    assert f"did you mean '{prefix}'?" in missing["blocked"]
    assert "no_such_library" in unlinked["blocked"]
    assert "no transport 'smcuda'; it has default, ucx" in lacking["blocked"]
    assert mismatched["cases"][0]["diagnoses"] == ["singleton-ranks"]
    assert missing["blocked"] in shell("sh", "-c", missing["cases"][0]["reproduce"]).stdout


def test_environment_modules(gamut, prefix):
    need(Path("/usr/share/modules/init/bash").exists(), "environment-modules")
    (gamut.folder / "modules" / "mpich").mkdir(parents=True)
    (gamut.folder / "modules" / "mpich" / "4.0").write_text(f"#%Module\nprepend-path PATH {prefix / 'bin'}\n")
    gamut.write('modules = ["mpich/4.0"]\ntransports = ["default"]', 'modules = ["mpich/4.1"]')
    loaded, misspelt = gamut.run(
        HOST, status=1, env={"MODULEPATH": str(gamut.folder / "modules")}
    ).configurations
    assert (loaded["mpi"], loaded["cases"][0]["verdict"]) == ("mpich", "pass")
    assert (
        "matrix.toml:9: cannot load the module 'mpich/4.1'; did you mean 'mpich/4.0'?" in misspelt["blocked"]
    )


def test_a_module_without_an_mpi_does_not_pass_for_the_systems(gamut):
    need(Path("/usr/share/modules/init/bash").exists(), "environment-modules")
    (gamut.folder / "gone").write_text(f"#%Module\nprepend-path PATH {gamut.folder / 'absent'}\n")
    gamut.write('modules = ["gone"]')
    results = gamut.run(HOST, status=3, env={"MODULEPATH": str(gamut.folder)})
    assert "these modules bring no mpicxx" in results.configurations[0]["blocked"]


def test_a_run_that_ends_early_leaves_no_green_records(gamut):
    gamut.write(MPICH)
    gamut.run(HOST, status=0)
    narrower = shell(*gamut.command(HOST, options=["--rerun-failed", "--suite", "ipc"]))
    assert narrower.returncode == 2
    assert "need the selection of the earlier run" in narrower.stderr
    gamut.write(MPICH + "bogus = 1")
    assert shell(*gamut.command(HOST)).returncode == 2
    assert not (gamut.out / "junit.xml").exists()
    assert (gamut.out / "results.json.previous").exists()


def test_a_missing_gpu_is_never_replaced_by_softgpu(gamut):
    gamut.write(MPICH + 'env = { CUDA_VISIBLE_DEVICES = "" }')
    assert "has no GPU" in gamut.run(HOST, options=["--device", "cuda"], status=3).cases[HOST]["detail"]


def test_a_second_run_compiles_nothing_and_reruns_only_what_failed(gamut):
    gamut.write(MPICH, MPICH + f'require = ["{DEVICE}"]')
    gamut.run(HOST, DEVICE, status=1)
    results = gamut.run(HOST, DEVICE, options=["--rerun-failed", "--verbose"], status=1)
    assert "compiling" not in gamut.last.stderr
    assert "linking" not in gamut.last.stderr
    assert [line.split()[2][:2] for line in gamut.last.stderr.splitlines() if "running" in line] == ["s1"]
    assert results.cases[HOST]["verdict"] == "pass"


def test_a_users_text_stays_text(gamut):
    name = "]=] ${x} $(touch pwned) <a b=\"c\"> & 'é'"
    value = "a b'$(touch pwned)\"`x`"
    gamut.matrix.write_text(f"[[stack]]\nname = '''{name} '''\n{MPICH}env = {{ V = '''{value}''' }}")
    results = gamut.run(HOST, DEVICE, status=0)
    assert results.configurations[0]["stack"] == name + " "
    suite = ElementTree.parse(gamut.out / "junit.xml").find("testsuite")
    assert suite.get("name").startswith(name)
    assert (suite.get("tests"), suite.get("skipped"), suite.get("failures")) == ("2", "1", "0")
    assert shell("sh", "-c", results.cases[DEVICE]["reproduce"], cwd=gamut.folder).returncode == 0
    assert list(gamut.folder.rglob("pwned")) == []


def test_a_listed_launch_line_runs_with_googletests_flags(gamut):
    gamut.write(MPICH)
    listed = shell(GAMUT, "list", gamut.matrix, "--suite", "pingpong", "--device", "none")
    line = listed.stdout.splitlines()[-1].replace("-n 2", "-n 3")
    flags = (
        "--gtest_filter='*expected/host_to_*' --gtest_shuffle --gtest_repeat=2 --gtest_output=xml:alone.xml"
    )
    alone = shell("sh", "-c", f"{line} {flags}", cwd=gamut.folder)
    assert alone.returncode == 0, alone.stderr
    assert alone.stdout.count("[  PASSED  ] 2 tests.") == 2
    assert ElementTree.parse(gamut.folder / "alone.xml").getroot().get("tests") == "10"
    assert shell("sh", "-c", f"{line} --gtest_filter='pingpong/*'").returncode != 0
    assert shell("sh", "-c", line.replace("-n 3", "-n 1")).returncode != 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--suite", "pinpong"], "did you mean 'pingpong'?"),
        (["run", "--device", "gpu"], "unknown device 'gpu'"),
        (["run", "absent.toml"], "absent.toml: cannot read it"),
        (["run", "--filter", HOST, "--filter", "nothing"], "'nothing' matches no case"),
        (["run", "--rerun-failed"], "no earlier run"),
        (["rnu"], "did you mean 'run'?"),
        (["run", "--bogus"], "--bogus"),
    ],
)
def test_bad_usage(gamut, arguments, message):
    refused = shell(GAMUT, *arguments, cwd=gamut.folder)
    assert refused.returncode == 2
    assert message in refused.stderr
