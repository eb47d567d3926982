"""The same digests on AArch64 and on a newer Python. `make portability` runs these."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from nlpint.cli.verify import REFERENCE

pytestmark = [pytest.mark.portability, pytest.mark.timeout(3600)]
ROOT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def assert_reference_digests(*python, path, cache):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    environment["NUMBA_CACHE_DIR"] = str(cache)
    program = "import sys; from nlpint.cli.verify import verify; sys.exit(not verify())"
    report = subprocess.run(
        [*python, "-c", program], env=environment, capture_output=True, text=True
    )
    print(report.stdout, report.stderr)
    assert report.returncode == 0
    assert all(value[:16] in report.stdout for value in json.loads(REFERENCE.read_text()).values())
    return report.stdout


def unpack_arm_python(folder):
    """Fetch Debian's arm64 Python with a private apt state, leaving the system as it is."""
    for name in ("lists/partial", "cache/archives/partial", "root"):
        (folder / name).mkdir(parents=True)
    (folder / "status").touch()
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "Dir::State::lists": folder / "lists",
        "Dir::State::status": folder / "status",
        "Dir::Cache": folder / "cache",
        "Debug::NoLocking": "true",
    }
    apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
    run(*apt, "update")
    run(*apt, "install", "--download-only", "--no-install-recommends", "python3", "libstdc++6")
    for package in (folder / "cache/archives").glob("*.deb"):
        run("dpkg-deb", "--extract", package, folder / "root")
    return (folder / "root/usr/bin/python3").resolve()


def test_aarch64_under_qemu(tmp_path):
    if not (shutil.which("qemu-aarch64") and shutil.which("apt-get")):
        pytest.skip("needs Debian and its qemu-user package: apt-get install qemu-user")
    python, site = unpack_arm_python(tmp_path), tmp_path / "site"
    wanted = [f"{name}=={version(name)}" for name in ("numpy", "numba")]
    target = ["--target", site, "--python-version", python.name.removeprefix("python")]
    target += [f"--platform=manylinux_2_{minor}_aarch64" for minor in (17, 27, 28)]
    run(sys.executable, "-m", "pip", "install", "--only-binary=:all:", *target, *wanted)
    emulated = ["qemu-aarch64", "-cpu", "neoverse-n1", "-L", tmp_path / "root", python]
    report = assert_reference_digests(*emulated, path=[ROOT, site], cache=tmp_path / "kernels")
    assert "aarch64" in report


def newer_python():
    names = [f"python3.{minor}" for minor in range(20, sys.version_info.minor, -1)]
    for python in filter(None, map(shutil.which, [os.environ.get("NEWER_PYTHON", ""), *names])):
        if subprocess.run([python, "--version"], capture_output=True).returncode == 0:
            return python
    pytest.skip("no newer Python was found: install one, or name it in NEWER_PYTHON")


def test_newer_python_with_the_newest_numpy_and_numba(tmp_path):
    run(newer_python(), "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(python, "-m", "pip", "install", "--only-binary=:all:", "numpy", "numba")
    assert_reference_digests(python, path=[ROOT], cache=tmp_path / "kernels")
