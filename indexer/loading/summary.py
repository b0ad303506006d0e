"""What a job did, for its caller, for schedulers and for `status`."""

from typing import Literal

from msgspec import Struct

Outcome = Literal["running", "done", "refused", "failed", "interrupted"]


class SetAside(Struct):
    file: str
    cause: str


class Summary(Struct):
    job: str
    outcome: Outcome = "running"
    error: str = ""
    started_at: str = ""
    seconds: float = 0.0
    # The live generation after the job.
    index: str = ""
    trials: int = 0
    data_date: str = ""
    # Each record read was sent to the engine, was there already, lost to a newer version, or was set aside.
    read: int = 0
    sent: int = 0
    unchanged: int = 0
    outdated: int = 0
    set_aside: int = 0
    # The first few of those set aside, and the file that lists them all.
    problems: list[SetAside] = []
    report: str = ""
    # What the operator should know, though the job went on.
    notices: list[str] = []
