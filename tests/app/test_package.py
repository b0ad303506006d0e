"""What a user installs. These tests download packages and take minutes: make test ARGS="-m package"."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from processes import get, serving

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
