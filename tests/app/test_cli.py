import socket
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from processes import run

from trialsift.cli import COMMANDS, main
from trialsift.model.errors import InputError
from trialsift.settings import Settings, variable_name

ROOT = Path(__file__).parents[2]
HEAVY = {"flask", "lxml", "rattler", "rich", "scipy", "sklearn"}


def every_command(group=main, path="trialsift"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from every_command(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def modules_loaded_by(code):
    listing = f"import sys\ntry:\n {code}\nfinally:\n print(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run([sys.executable, "-P", "-c", listing], capture_output=True, text=True).stderr.split()
    )


def test_every_command_and_setting_is_in_the_reference():
    reference = (ROOT / "docs" / "reference.md").read_text()
    names = [f"`{path}" for path, _ in every_command()]
    names += [f"`{variable_name(setting.name)}`" for setting in fields(Settings)]
    assert [name for name in names if name not in reference] == []


def test_every_command_module_is_listed():
    modules = (ROOT / "app" / "commands").glob("*.py")
    assert {path.stem for path in modules if "\ndef command(" in path.read_text()} == set(COMMANDS)


def test_every_command_shows_an_example():
    assert [path for path, command in every_command() if "trialsift " not in command.help] == []


def test_help_and_import_load_no_library():
    loaded = modules_loaded_by("from trialsift.cli import main; main(['--help'])")
    assert "trialsift.cli" in loaded
    assert loaded.isdisjoint({*HEAVY, "numpy", "elastic_transport", "trialsift.library"})


def test_a_search_loads_no_heavy_library(engine, examples_alias):
    words = ["search", "NSCLC EGFR", "--json", "--url", engine.url, "--index", examples_alias]
    loaded = modules_loaded_by(f"from trialsift.cli import main; main({words})")
    assert "trialsift.expander.search" in loaded
    assert loaded.isdisjoint(HEAVY)


@pytest.mark.parametrize("arguments", [["serve", "--port", "0"], ["status"], ["search", "asthma"]])
def test_an_engine_that_is_down_gives_one_line_without_the_password(arguments, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        failed = run(*arguments, url=f"http://me:hunter2@{address}", home=tmp_path)
    assert failed.returncode == 3
    assert (
        failed.stderr
        == f"Error: The engine at http://{address} does not answer; start it, or correct TRIALSIFT_URL.\n"
    )


@pytest.mark.parametrize("arguments", [["serch"], ["up", "--port", "many"], ["down", "--forse"], ["index"]])
def test_a_mistyped_command_gives_one_line_that_points_to_the_help(arguments):
    failed = CliRunner().invoke(main, arguments)
    [line] = failed.stderr.splitlines()
    assert (failed.exit_code, line.endswith("--help'.")) == (2, True)


def test_a_flag_overrides_its_variable_before_or_after_the_command(cli):
    assert "elsewhere" in cli("--index", "elsewhere", "search", "asthma").stderr
    assert "elsewhere" in cli("search", "asthma", "--index", "elsewhere").stderr


@pytest.mark.parametrize(
    ("setting", "value"),
    [("shards", "two"), ("shards", "0"), ("index", "*"), ("index", "a/_doc"), ("index", "A")],
)
def test_a_bad_setting_is_refused(monkeypatch, setting, value):
    monkeypatch.setenv(variable_name(setting), value)
    with pytest.raises(InputError, match=r"TRIALSIFT_SHARDS|cannot name an index"):
        Settings.from_environment()


def test_settings_show_no_secret():
    assert "hunter2" not in repr(
        Settings(url="http://me:hunter2@host", api_key="hunter2", password="hunter2")
    )
