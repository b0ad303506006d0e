"""The command line. A command's module is imported only when it runs, so that `--help` is instant."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from trialsift.model.errors import TrialsiftError

# Each is `command` in the module of its name under `commands/`.
COMMANDS = {
    "up": "Start the engine, load trials, and serve the page.",
    "serve": "Serve the page and the APIs from an engine that is running.",
    "down": "Stop the embedded engine.",
    "index": "Load trials from files, folders, archives or the registry.",
    "sync": "Apply the registry's changes since the last load.",
    "status": "Show what is loaded.",
    "rollback": "Go back to the previous load.",
    "retag": "Tag the loaded trials again.",
    "search": "Find trials for a query or a note.",
    "expand": "Show what a query is read as, and what is added to it.",
    "check": "Set a patient against any protocol's criteria.",
    "board": "Write one packet of trials for a list of patients.",
    "similar": "Find trials like a given one.",
    "run": "Write a TREC run file for a file of topics.",
    "compare": "Compare arms on a file of topics.",
    "experiment": "Start, stop and report on live experiments.",
    "grades": "Invite graders, and export their grades.",
    "evaluate": "Measure the recommenders on the loaded trials.",
    "train": "Train the ranker and the Human PM classifier.",
    "vocabulary": "Extend or rebuild the vocabulary.",
    "export": "Write the synonyms for another index.",
}

# Flags that every command takes. Each stands for its variable, which is where settings are read from.
SETTING_FLAGS = {
    "--home": ("TRIALSIFT_HOME", "Folder of the embedded engine."),
    "--url": ("TRIALSIFT_URL", "Address of an external engine."),
    "--index": ("TRIALSIFT_INDEX", "Alias of the trials index."),
    "--registry-url": ("TRIALSIFT_REGISTRY_URL", "Address of the registry's API."),
}


def _set_variable(_: click.Context, flag: click.Parameter, value: str | None) -> None:
    if value is not None:
        os.environ[SETTING_FLAGS[flag.opts[0]][0]] = value


def _with_setting_flags(command: click.Command) -> click.Command:
    taken = {flag for parameter in command.params for flag in parameter.opts}
    command.params += [
        click.Option([flag], callback=_set_variable, expose_value=False, help=f"{meaning} [{variable}]")
        for flag, (variable, meaning) in SETTING_FLAGS.items()
        if flag not in taken
    ]
    for subcommand in getattr(command, "commands", {}).values():
        _with_setting_flags(subcommand)
    return command


def _report(message: str, exit_code: int) -> SystemExit:
    click.echo(f"Error: {' '.join(message.split())}", err=True)
    return SystemExit(exit_code)


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # A terminal in Latin-1 has no "≥", which must neither end the command nor turn into "?".
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return _with_setting_flags(import_module(f"trialsift.commands.{cmd_name}").command)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TrialsiftError as error:
            raise _report(str(error), error.exit_code) from None
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            remedy = f"See '{(error.ctx or ctx).command_path} --help'."
            raise _report(f"{error.format_message()} {remedy}", error.exit_code) from None
        except BrokenPipeError:
            raise  # click ends quietly, as after `| head`
        except OSError as error:
            raise _report(f"{error}; check the path, its permissions and the free disk space.", 1) from None


@click.group("trialsift", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="trialsift")
def main() -> None:
    """Search ClinicalTrials.gov as an oncologist reads it.

    \b
    Example:
      trialsift search "NSCLC EGFR L858R, progressed on Tagrisso"
    """


_with_setting_flags(main)
