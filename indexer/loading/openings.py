"""The day on which a load first saw each trial open. The registry does not say when a trial reopened."""

import msgspec

from trialsift.indexer.generations.stored import is_readable, read_openings
from trialsift.indexer.loading.frame import Job
from trialsift.model.trial import OPEN_STATUSES


class _Status(msgspec.Struct):
    status: str = ""


class Openings:
    def __init__(self, job: Job) -> None:
        self._today = job.summary.started_at[:10]
        live = job.predecessor
        # A first load has nothing to compare with, and sees no trial open.
        can_compare = live and not live.info.examples and is_readable(job.engine, live.index)
        self._before = read_openings(job.engine, live.index) if live and can_compare else None

    def stamp(self, nct_id: str, document: bytes) -> bytes:
        """With `seen_open`: today's date if the trial was closed or absent, or else the date that it had."""
        if self._before is None or msgspec.json.decode(document, type=_Status).status not in OPEN_STATUSES:
            return document
        day = self._before.get(nct_id, self._today)
        return b'%b,"seen_open":"%b"}' % (document[:-1], day.encode()) if day else document
