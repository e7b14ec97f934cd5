"""The committed baseline still describes the default matrix."""

import json

import jsonschema
from conftest import SCHEMA, SOURCE, need_programs, need_softgpu

BASELINE = SOURCE / "results" / "baselines" / "default.json"


def steady_verdict(case):
    """Which case UCX's complaint about its cache falls on differs from run to run."""
    only_complained = (case["verdict"], case["diagnoses"]) == ("noisy", ["cuda-ipc-stale-cache"])
    return "pass" if only_complained else case["verdict"]


def outcomes(results):
    """Of the pinned stacks; the system's MPI differs from machine to machine."""
    return {
        (configuration["id"], case["name"]): (steady_verdict(case), case.get("path"))
        for configuration in results["configurations"]
        if configuration["stack"] != "system"
        for case in configuration["cases"]
        if not (case["name"].endswith("/launch") and steady_verdict(case) == "pass")
    }


def test_a_sample_of_the_default_matrix_agrees_with_its_baseline(gamut):
    need_programs("micromamba")
    need_softgpu()
    baseline = json.loads(BASELINE.read_text())
    jsonschema.validate(baseline, SCHEMA)
    gamut.matrix = SOURCE / "ci" / "matrices" / "default.toml"
    sample = gamut.run(
        "pingpong/blocking/host_to_*",
        "*/device_to_device",
        "driver/init/*",
        options=["--device", "soft"],
        status=0,
    )
    found, recorded = outcomes(sample.json), outcomes(baseline)
    assert {configuration for configuration, _ in found} == {configuration for configuration, _ in recorded}
    assert {key: verdict for key, (verdict, _) in found.items()} == {key: recorded[key][0] for key in found}
    for key in found:
        if key[1] == "ipc/transfer/device_to_device":
            assert found[key] == recorded[key]
