"""Setting bad records aside, and the reasons for which a load does not go live."""

import msgspec

from trialsift.indexer.generations.info import Info
from trialsift.indexer.loading.errors import RefusedError
from trialsift.indexer.loading.options import Options
from trialsift.indexer.loading.summary import SetAside, Summary
from trialsift.indexer.sources.formats.record import Record

MAX_BAD_SHARE = 0.05
MIN_SHARE_OF_LIVE = 0.75
# With this many bad records, the share is judged without waiting for the rest of the source.
_HOPELESS = 10_000
_PROBLEMS_SHOWN = 10


class Checks:
    def __init__(self, alias: str, summary: Summary, options: Options) -> None:
        self._report = options.report_folder / f"{alias}-set-aside.jsonl" if options.report_folder else None
        self._summary = summary
        self._options = options

    def bad_record(self, record: Record, cause: str) -> None:
        self.set_aside(record.origin, cause)
        if record.format == "broken":
            self._refuse(f"Cannot read all of {record.origin}: {cause}", "Fetch or save it again")
        if self._summary.set_aside >= _HOPELESS:
            self.bad_share()

    def set_aside(self, origin: str, cause: str) -> None:
        summary, problem = self._summary, SetAside(origin, cause)
        summary.set_aside += 1
        if len(summary.problems) < _PROBLEMS_SHOWN:
            summary.problems.append(problem)
        if not self._report:
            return
        try:
            self._report.parent.mkdir(parents=True, exist_ok=True)
            with self._report.open("ab" if summary.report else "wb") as file:
                file.write(msgspec.json.encode(problem) + b"\n")
            summary.report = str(self._report)
        except OSError as error:
            summary.notices.append(
                f"Cannot list all the records set aside in {self._report} ({error.strerror}); "
                "set TRIALSIFT_HOME to a folder that can be written."
            )
            self._report, summary.report = None, ""

    def bad_share(self) -> None:
        summary = self._summary
        if summary.set_aside > MAX_BAD_SHARE * summary.read:
            first = summary.problems[0]
            self._refuse(
                f"{summary.set_aside} of {summary.read} records are unreadable, over the limit of "
                f"{MAX_BAD_SHARE:.0%}; the first is {first.file}: {first.cause}",
                f"Mend those listed in {summary.report}" if summary.report else "Mend them",
            )

    def size(self, new: Info, live: Info | None) -> None:
        if not new.count:
            self._refuse("The sources hold no trials", "Check the paths")
        if live is None or live.examples:
            return
        if new.examples:
            self._refuse("Example trials would replace real ones", "Load them under another TRIALSIFT_INDEX")
        if new.count < MIN_SHARE_OF_LIVE * live.count:
            self._refuse(
                f"The load has {new.count} trials, under {MIN_SHARE_OF_LIVE:.0%} of the {live.count} live",
                "Add to those with --update",
            )

    def _refuse(self, cause: str, remedy: str) -> None:
        if not self._options.force:
            raise RefusedError(f"{cause}. Nothing was changed. {remedy}, or go ahead with --force.")
