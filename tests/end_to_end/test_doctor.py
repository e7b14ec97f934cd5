"""`gamut doctor`, `gamut diagnose`, and workarounds."""

import json

from conftest import GAMUT, OPEN_MPI_4, SOURCE, need, need_programs, need_softgpu, shell

POOL = "ipc/transfer/async_to_async"
SMCUDA = f'{OPEN_MPI_4}\ntransports = ["smcuda"]\n'
NO_IPC = {"OMPI_MCA_btl_smcuda_use_cuda_ipc": "0"}


def test_the_doctor_names_a_problem_and_is_content_once_it_is_mended(gamut):
    need_softgpu()
    need_programs("micromamba")
    gamut.write(SMCUDA, run='device = "soft"')
    sick = shell(GAMUT, "doctor", gamut.matrix)
    assert sick.returncode == 1
    for text in ("[cuda-ipc-async-pool]", "use_cuda_ipc=0 worked here", "not GPU results", "openmpi 4.1.6"):
        assert text in sick.stdout
    gamut.write(SMCUDA + "env.OMPI_MCA_btl_smcuda_use_cuda_ipc = '0'", run='device = "soft"')
    assert shell(GAMUT, "doctor", gamut.matrix).returncode == 0


def test_the_doctor_tells_a_claim_from_a_deed_and_a_launcher_that_does_not_fit(gamut):
    need_softgpu()
    need_programs("mpicxx.mpich", "mpirun.openmpi")
    mpich = 'mpicxx = "mpicxx.mpich"\ntransports = ["default"]\n'
    gamut.write(mpich, mpich + "gpu_aware = true", mpich + 'mpirun = "mpirun.openmpi"', run='device = "soft"')
    seen = shell(GAMUT, "doctor", gamut.matrix)
    assert seen.returncode == 1
    plain, rest = seen.stdout.split("\ns1\n")
    boastful, mismatched = rest.split("\ns2\n")
    assert "[mpi-not-gpu-aware]" in plain
    assert "crash" in boastful and "[cma-bad-address]" in boastful
    assert "[singleton-ranks]" in mismatched


def test_the_doctor_names_the_flags_that_a_container_lacks():
    need_programs("mpicxx.mpich")
    need(shell("unshare", "--mount", "--ipc", "true").returncode == 0, "root")
    # What Podman leaves, with its default sizes.
    container = "mount -t tmpfs none /run; touch /run/.containerenv; mount -t tmpfs -o size=64m none /dev/shm"
    doctor = (GAMUT, "doctor", "--mpicxx", "mpicxx.mpich", "--transport", "default", "--device", "none")
    script = f'{container}; ulimit -l 64; exec "$@"'
    seen = shell("unshare", "--mount", "--ipc", "sh", "-ec", script, "sh", *doctor)
    assert seen.returncode == 1
    for text in (
        "(Podman)",
        "only 64 MiB",
        "--shm-size",
        "only 64 KiB",
        "memlock=-1",
        "--ipc=host --pid=host",
    ):
        assert text in seen.stdout


def test_a_way_round_is_tried_and_one_that_does_not_work_says_so(gamut):
    need_softgpu()
    need_programs("micromamba")
    gamut.write(SMCUDA, run='device = "soft"')
    case = gamut.run(POOL, status=3).cases[POOL]
    assert (case["verdict"], case["ways_round"]) == (
        "noisy",
        [{"env": NO_IPC, "verdict": "pass", "worked": True}],
    )

    site = gamut.folder / "site"
    site.mkdir()
    # This mpirun sometimes garbles the message, and prints an error of show_help.c in its place.
    (site / "diagnoses.toml").write_text(
        '[[diagnosis]]\nid = "cuda-ipc-async-pool"\nany_of = ["cuIpcGetMemHandle failed", "show_help.c"]\n'
        'cause = "c"\nfix = "f"\nways_round = [{ env = { USELESS = "1" } }]\n'
    )
    case = gamut.run(POOL, status=3, env={"GAMUT_SITE": str(site)}).cases[POOL]
    assert case["ways_round"] == [{"env": {"USELESS": "1"}, "verdict": "noisy", "worked": False}]
    assert "USELESS=1 did not work here" in (gamut.out / "table.txt").read_text()


def test_diagnose_reads_a_file_or_a_pipe_and_its_status_says_what_it_found(tmp_path):
    log = SOURCE / "tests" / "logs" / "mvapich-cannot-create-cq.log"
    piped = shell(GAMUT, "diagnose", "-", "--json", input=log.read_text())
    assert (piped.returncode, json.loads(piped.stdout)["diagnoses"][0]["id"]) == (1, "memlock-limit")
    assert shell(GAMUT, "diagnose", log).stdout.startswith("error: memlock-limit")
    healthy = shell(GAMUT, "diagnose", "-", input="step 1\nstep 2\n")
    assert (healthy.returncode, healthy.stdout) == (0, "")
    for unreadable in (tmp_path, tmp_path / "absent"):
        refused = shell(GAMUT, "diagnose", unreadable)
        assert (refused.returncode, str(unreadable) in refused.stderr) == (2, True)
