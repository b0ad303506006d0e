"""What a user installs. These tests download packages and take minutes: make test ARGS="-m package"."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from processes import get, serving

from trialsift.model.vocabulary.build.wheels import PINS

pytestmark = pytest.mark.package

ROOT = Path(__file__).parents[2]
FOLDERS = ("app", "model", "indexer", "expander", "webui")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], cwd=folder, check=True)
    [built] = folder.glob("*.whl")
    return built


def test_the_wheel_holds_every_file_of_the_five_folders_and_nothing_else(wheel):
    tracked = subprocess.check_output(["git", "ls-files", *FOLDERS], cwd=ROOT, text=True).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {f"trialsift/{path.removeprefix('app/')}" for path in tracked}


def test_the_wheel_carries_the_notices_of_its_data(wheel):
    with zipfile.ZipFile(wheel) as archive:
        files = {
            Path(name).name: archive.read(name).decode()
            for name in archive.namelist()
            if "/licenses/" in name
        }
    assert {"LICENSE", "NOTICE", "Apache-2.0.txt"} <= set(files)
    for source in ("MeSH", "Mondo", *PINS):
        assert source.replace("_", "-") in files["NOTICE"]


def test_the_images_build_context_holds_the_notices():
    admitted = [line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line.startswith("!")]
    patterns = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["license-files"]
    assert {Path(pattern).parts[0] for pattern in patterns} <= set(admitted)


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize(
    "platform", ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin"]
)
def test_the_pinned_runtime_resolves_to_wheels_alone(python, platform):
    resolve = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "-c", "constraints.txt"]
    target = ["--only-binary", ":all:", "--python-version", python, "--python-platform", platform]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0", "UV_SYSTEM_CERTS": "1"}
    assert "numpy==" in subprocess.check_output([*resolve, *target], cwd=ROOT, env=environment, text=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_fresh_install_runs_up_from_an_empty_folder(source, wheel, home, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv" / "bin"
    # The wheel gets the pinned versions, as in the Dockerfile; the git URL gets the newest, as a user would.
    what = [wheel, "-c", ROOT / "constraints.txt"] if source == "wheel" else [f"git+{ROOT.as_uri()}"]
    subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", *what], check=True)
    (empty := tmp_path / "empty").mkdir()

    with serving("up", program=[programs / "trialsift"], cwd=empty, home=home) as server:
        assert "EXAMPLE-003" in get(f"{server.url}/?q=Tagrisso").data.decode()
        assert get(f"{server.url}/static/base.css").status == 200
        hits = get(f"{server.url}/api/search?q=NSCLC+EGFR+L858R").json()["hits"]
        assert any(hit["human_pm"]["flag"] for hit in hits)
    assert list(empty.iterdir()) == []
