"""A result is kept only while the libraries and the settings that it rests on are as they were."""

import os

import pytest
from conftest import GAMUT, compiled, need_programs, shell

HOST = "pingpong/blocking/host_to_host"
MPICH = 'mpicxx = "mpicxx.mpich"\ntransports = ["default"]\n'
NO_DEVICE = 'device = "none"'


@pytest.fixture(autouse=True)
def mpich():
    need_programs("mpicxx.mpich")


def rebuild_in_place(library, source):
    """Changes its bytes, but not its size or its date."""
    before = library.stat()
    compiled(library.parent, library.name, source, "-shared")
    assert library.stat().st_size == before.st_size
    os.utime(library, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(("loaded_by", "flag"), [("*", "--resume"), ("*/pingpong", "--rerun-failed")])
def test_a_changed_library_drops_results_even_if_the_probe_does_not_load_it(gamut, loaded_by, flag):
    library = compiled(gamut.folder, "libextra.so", "int version = 1;", "-shared")
    preload = f'case "$1" in {loaded_by}) export LD_PRELOAD={library};; esac; exec "$@"'
    gamut.write(MPICH, run=f"""{NO_DEVICE}\nwrapper = ["sh", "-c", '{preload}', "sh"]""")
    gamut.run(HOST, status=0)
    gamut.run(HOST, status=0, options=[flag, "--verbose"])
    assert "kept 1 earlier result" in gamut.last.stderr
    assert "running" not in gamut.last.stderr

    rebuild_in_place(library, "int version = 2;")
    gamut.run(HOST, status=0, options=[flag, "--verbose"])
    assert f"dropped 1 earlier result, since {library} has changed" in gamut.last.stderr
    assert "kept 0 earlier results" in gamut.last.stderr
    assert "running" in gamut.last.stderr


@pytest.mark.parametrize(
    ("name", "before", "after", "change"),
    [
        ("ucx.conf", None, "UCX_TLS=all\n", "is new"),
        ("ucx.conf", "UCX_TLS=all\n", None, "is gone"),
        ("hints", "cb_nodes 1\n", "cb_nodes 2\n", "has changed"),
    ],
)
def test_plain_ctest_drops_results_when_a_settings_file_changes(gamut, name, before, after, change):
    file = gamut.folder / name
    environment = {"HOME": str(gamut.folder), "ROMIO_HINTS": str(gamut.folder / "hints")}
    gamut.write(
        MPICH + "".join(f'env.{key} = "{path}"\n' for key, path in environment.items()), run=NO_DEVICE
    )
    if before:
        file.write_text(before)
    gamut.run(HOST, status=0)
    if after:
        file.write_text(after)
    else:
        file.unlink()
    planned = shell(GAMUT, "plan", gamut.matrix, "--filter", HOST, "--out", gamut.out)
    assert f"dropped 1 earlier result, since {file} {change}" in planned.stderr
    assert not list(gamut.out.glob("jobs/*/journal.jsonl"))
