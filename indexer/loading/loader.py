"""Filling a draft: deciding for each record whether the engine needs it, and sending those it does."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import closing

import msgspec

from trialsift.indexer.engine.bulk import BulkWriter
from trialsift.indexer.generations.documents import Terms, annotator_for, encode_document
from trialsift.indexer.generations.stored import read_terms, read_versions
from trialsift.indexer.loading.draft import Draft
from trialsift.indexer.loading.frame import Job
from trialsift.indexer.loading.openings import Openings
from trialsift.indexer.loading.workers import Batch, Prepared, prepare_all
from trialsift.indexer.sources.formats.record import Record
from trialsift.indexer.sources.versions import Version, fingerprint, resolve
from trialsift.model.recommenders import TermCounts
from trialsift.model.vocabulary.table import Vocabulary


class Loader:
    """`held` has the fingerprint of each trial that the draft starts with.

    With `keep_held` they are versions to weigh new ones against. Without it they are left over from an
    earlier load: they save work where they match the sources, and are otherwise replaced or removed.
    """

    def __init__(
        self, job: Job, draft: Draft, vocabulary: Vocabulary, held: Mapping[str, int], *, keep_held: bool
    ) -> None:
        self._job = job
        self._draft = draft
        self._vocabulary = vocabulary
        self._held = held
        # The trials that belong in the draft, and the fingerprints of their present versions.
        self.trials = dict(held) if keep_held else {}
        self._terms = TermCounts()
        self._openings = Openings(job)
        self._writer = BulkWriter(job.engine, draft.write_alias)

    def load(self, records: Iterable[Record]) -> None:
        with (
            closing(self._writer),
            closing(prepare_all(records, self._vocabulary.packed, self._held)) as batches,
        ):
            for batch in batches:
                self._job.lock.check()
                self._take(batch)
                self._job.options.progress(f"{self._job.summary.read:,} trials", batch[-1][0].progress)
            for nct_id in self._held.keys() - self.trials.keys():
                self._writer.delete(nct_id)
            self._writer.flush()
        self._forget_rejected()

    def term_counts(self) -> TermCounts:
        """Those gathered on the way will do if each trial was sent exactly once."""
        if self._held or len(self._terms) != len(self.trials):
            self._draft.refresh()
            self._terms = TermCounts()
            for terms in read_terms(self._job.engine, self._draft.index):
                self._terms.add(terms.mesh, terms.mesh_counts, terms.subjects)
        return self._terms

    def _take(self, batch: Batch) -> None:
        rivals = self._rivals([outcome for _, outcome in batch if isinstance(outcome, Prepared)])
        for record, outcome in batch:
            self._job.summary.read += 1
            if not isinstance(outcome, Prepared):
                self._job.checks.bad_record(record, outcome.cause)
            elif outcome.nct_id in rivals:
                rivals[outcome.nct_id] = self._weigh(rivals[outcome.nct_id], outcome)
            else:
                self._accept(outcome)

    def _rivals(self, batch: list[Prepared]) -> dict[str, Version | None]:
        """For each trial that has another version, the one that stands so far."""
        repeats = Counter(prepared.nct_id for prepared in batch)
        contested = {
            prepared.nct_id
            for prepared in batch
            if repeats[prepared.nct_id] > 1
            or self.trials.get(prepared.nct_id, prepared.fingerprint) != prepared.fingerprint
        }
        stored = contested & self.trials.keys()
        if stored:
            self._writer.flush()
        versions = read_versions(self._job.engine, self._draft.readable_index, stored)
        return {nct_id: versions.get(nct_id) for nct_id in contested}

    def _weigh(self, standing: Version | None, prepared: Prepared) -> Version:
        incoming = msgspec.json.decode(prepared.document, type=Version)
        winner = resolve(standing, incoming) if standing else incoming
        if winner is standing:
            self._job.summary.outdated += 1
        elif winner is incoming:
            self._accept(prepared)
        else:
            self._accept(Prepared(winner.nct_id, fingerprint(winner), msgspec.json.encode(winner), False))
        return winner

    def _accept(self, prepared: Prepared) -> None:
        nct_id, document = prepared.nct_id, prepared.document
        in_draft = self.trials.get(nct_id, self._held.get(nct_id))
        self.trials[nct_id] = prepared.fingerprint
        if in_draft == prepared.fingerprint:
            self._job.summary.unchanged += 1
            return
        if not prepared.is_tagged:
            version = msgspec.json.decode(document, type=Version)
            document = encode_document(version, prepared.fingerprint, annotator_for(self._vocabulary.packed))
        if not self._draft.exists:  # an update that changes nothing leaves no trace
            self._draft.create()
        self._writer.put(nct_id, self._openings.stamp(nct_id, document))
        self._job.summary.sent += 1
        if not self._held:
            terms = msgspec.json.decode(document, type=Terms)
            self._terms.add(terms.mesh, terms.mesh_counts, terms.subjects)

    def _forget_rejected(self) -> None:
        rejected = self._writer.rejected
        earlier_versions = read_versions(self._job.engine, self._draft.index, rejected)
        for nct_id, reason in rejected.items():
            self._job.summary.sent -= 1
            self._job.checks.set_aside(nct_id, f"the engine rejected it ({reason})")
            if nct_id not in earlier_versions:
                del self.trials[nct_id]
