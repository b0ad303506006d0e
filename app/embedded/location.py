"""Where the engine's files lie. Started by root, it runs as another user, who must be able to reach them."""

import os
import stat
import sys
import tempfile
from pathlib import Path

from trialsift.model.errors import InputError

# Only root can write here, so no other user can put a folder of their own in the engine's place.
OUTSIDE_HOMES = Path("/var/lib/trialsift-engines")


def make_folder(folder: Path) -> None:
    """Makes `folder`. Below one that only root may enter, which must stay so, it is a link to a new one."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    if folder.exists():
        return
    if folder.is_symlink():
        raise InputError(f"{folder} links to a folder that is gone; restore that, or delete the link.")
    if os.geteuid() != 0 or not (closed := _closed_above(folder.parent)):
        folder.mkdir(exist_ok=True)
        return
    OUTSIDE_HOMES.mkdir(exist_ok=True)
    outside = Path(tempfile.mkdtemp(prefix="engine-", dir=OUTSIDE_HOMES))
    try:
        folder.symlink_to(outside)
    except FileExistsError:  # another command was quicker
        outside.rmdir()
    else:
        print(f"Only root can enter {closed}, so the engine keeps its files in {outside}.", file=sys.stderr)


def let_others_reach(folder: Path) -> None:
    home = folder.parent
    if closed := _closed_above(home):
        raise InputError(
            f"The engine does not run as root, and other users cannot enter {closed}; "
            "set TRIALSIFT_HOME to a folder outside it, such as /var/lib/trialsift."
        )
    for ours in (home, folder):
        ours.chmod(ours.stat().st_mode | stat.S_IROTH | stat.S_IXOTH)


def _closed_above(home: Path) -> Path | None:
    return next((parent for parent in home.parents if not parent.stat().st_mode & stat.S_IXOTH), None)
