"""The jobs that change what an alias serves. Each goes live whole or not at all."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations.generation import packaged_vocabulary
from trialsift.indexer.generations.info import Info, Scope
from trialsift.indexer.generations.stored import read_fingerprints, read_stored
from trialsift.indexer.loading.building import build_afresh, build_on
from trialsift.indexer.loading.frame import Job
from trialsift.indexer.loading.options import Options
from trialsift.indexer.loading.summary import Summary
from trialsift.indexer.sources.formats.api_json import parse_identity
from trialsift.indexer.sources.formats.record import BadRecord, Record
from trialsift.indexer.sources.read import Source, read_records
from trialsift.indexer.sources.registry import Download, Registry
from trialsift.model.errors import InputError, NotFoundError
from trialsift.model.recommenders import DEFAULT_RECOMMENDER
from trialsift.model.vocabulary.table import Vocabulary


def rebuild(engine: Engine, alias: str, sources: Sequence[Source], options: Options | None = None) -> Summary:
    """Replaces the live trials with those of `sources`: paths, downloads, or trials themselves."""
    with Job("index", engine, alias, options) as job:
        _rebuild(job, sources)
    return job.summary


def update(engine: Engine, alias: str, sources: Sequence[Source], options: Options | None = None) -> Summary:
    """Merges `sources` into the live trials. Examples are replaced instead."""
    with Job("update", engine, alias, options) as job:
        live = job.live() if job.indexes().live else None
        if live is None or live.info.examples:
            _rebuild(job, sources)
        else:
            build_on(job, live, read_fingerprints(engine, live.index), read_records(sources), syncs=False)
    return job.summary


def sync(engine: Engine, alias: str, registry: Registry, options: Options | None = None) -> Summary:
    """Applies the registry's changes since the last load or sync, within that load's scope."""
    with Job("sync", engine, alias, options) as job:
        live = job.live()
        since, scope = _sync_start(live.info), live.info.scope
        held = read_fingerprints(engine, live.index)
        # A trial that has closed no longer matches the scope's statuses, so they are applied here instead.
        changes = registry.studies(Scope(scope.condition), since.isoformat())
        build_on(job, live, held, _held_or_wanted(changes, held, scope.statuses), syncs=True)
    return job.summary


def retag(
    engine: Engine, alias: str, vocabulary: Vocabulary | None = None, options: Options | None = None
) -> Summary:
    """Tags the live trials again, with `vocabulary` or else the one that a rebuild would use."""
    with Job("retag", engine, alias, options) as job:
        live = job.live()
        records = read_stored(engine, live.index, live.info.count)
        recommenders = job.options.recommenders or live.info.recommenders
        build_afresh(
            job, records, vocabulary or _vocabulary(job), recommenders, live.info.scope, live.info.cursor
        )
    return job.summary


def rollback(engine: Engine, alias: str) -> Summary:
    """Swaps the live generation with the previous one, so a second rollback undoes the first."""
    with Job("rollback", engine, alias) as job:
        previous = job.indexes().previous
        if previous is None:
            raise NotFoundError(f"{alias!r} has no earlier load to go back to; run `trialsift index SOURCE`.")
        job.switch_to(previous)
    return job.summary


def _rebuild(job: Job, sources: Sequence[Source]) -> None:
    scope = next((source.scope for source in sources if isinstance(source, Download)), Scope())
    recommenders = job.options.recommenders or [DEFAULT_RECOMMENDER]
    build_afresh(job, read_records(sources), _vocabulary(job), recommenders, scope)


def _vocabulary(job: Job) -> Vocabulary:
    live = job.predecessor
    return live.vocabulary if live and live.info.own_vocabulary else packaged_vocabulary()


def _sync_start(info: Info) -> date:
    """A day before the cursor, since the registry counts in whole days."""
    if info.examples or not info.cursor:
        raise InputError(
            "The live trials have no registry date to sync from; run `trialsift index registry`."
        )
    return date.fromisoformat(f"{info.cursor}-01-01"[:10]) - timedelta(days=1)


def _held_or_wanted(
    changes: Iterable[Record], held: Collection[str], statuses: Collection[str]
) -> Iterator[Record]:
    for record in changes:
        with suppress(BadRecord):  # the load will set it aside
            nct_id, status = parse_identity(record.data)
            if statuses and status not in statuses and nct_id not in held:
                continue
        yield record
