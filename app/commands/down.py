import click

from trialsift.model.errors import TrialsiftError
from trialsift.settings import Settings


@click.command("down")
@click.option("--force", is_flag=True, help="Stop it even while a load or another command is using it.")
def command(force: bool) -> None:
    """Stop the embedded engine. The trials stay on disk.

    \b
    Example:
      trialsift down
    """
    embedded = Settings.from_environment().embedded_engine()
    was_running = embedded.is_running()
    if not embedded.stop(unless=() if force else ("job",)):
        raise TrialsiftError("Another command is using the engine; wait for it to end, or add --force.")
    click.echo("Stopped the embedded engine." if was_running else "The embedded engine is not running.")
