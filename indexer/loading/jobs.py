"""The jobs that change what an alias serves. Each goes live whole or not at all."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations.companion import read_info
from trialsift.indexer.generations.generation import (
    Generation,
    OutdatedError,
    is_searchable,
    packaged_digest,
    packaged_vocabulary,
)
from trialsift.indexer.generations.info import Info, Scope
from trialsift.indexer.generations.stored import read_fingerprints, read_openings, read_stored
from trialsift.indexer.loading.building import build_afresh, build_on
from trialsift.indexer.loading.frame import Job
from trialsift.indexer.loading.options import Options
from trialsift.indexer.loading.summary import Summary
from trialsift.indexer.sources.formats.api_json import parse_identity
from trialsift.indexer.sources.formats.record import BadRecord, Record
from trialsift.indexer.sources.read import Source, read_records
from trialsift.indexer.sources.registry import Download, Registry
from trialsift.model.errors import InputError, NotFoundError
from trialsift.model.recommenders import DEFAULT_RECOMMENDER, RECOMMENDER_NAMES
from trialsift.model.tags.annotate import TAGGER_VERSION
from trialsift.model.vocabulary.merging import with_missing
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
            held = read_fingerprints(engine, _searchable(live).index)
            build_on(job, live, held, read_records(sources), _processed_on(sources), syncs=False)
    return job.summary


def sync(engine: Engine, alias: str, registry: Registry, options: Options | None = None) -> Summary:
    """Applies the registry's changes since the last load or sync, within that load's scope."""
    with Job("sync", engine, alias, options) as job:
        live = _searchable(job.live())
        since, scope = _sync_start(live.info), live.info.scope
        held = read_fingerprints(engine, live.index)
        # A trial that has closed no longer matches the scope's statuses, so they are applied here instead.
        changes = registry.studies(Scope(scope.condition), since.isoformat())
        stale = registry.gone_stale(scope.condition, set(read_openings(engine, live.index)))
        records = chain(_held_or_wanted(changes, held, scope.statuses), stale)
        build_on(job, live, held, records, registry.processed_on(), syncs=True)
    return job.summary


def retag(
    engine: Engine, alias: str, vocabulary: Vocabulary | None = None, options: Options | None = None
) -> Summary:
    """Tags the live trials again, with `vocabulary` or else the one that a rebuild would use."""
    with Job("retag", engine, alias, options) as job:
        live = job.live()
        if job.options.stage and is_searchable(live.info):
            raise InputError("This release already searches the live trials, so there is nothing to stage.")
        vocabulary = _vocabulary(job, vocabulary)
        info = _new_info(vocabulary, job.options.recommenders or _still_offered(job, live.info.recommenders))
        info.scope, info.cursor, info.data_date = live.info.scope, live.info.cursor, live.info.data_date
        build_afresh(job, read_stored(engine, live.index, live.info.count), vocabulary, info, reuse=False)
        if live.info.format == 1 and not live.info.examples:
            job.summary.notices.append(
                "The earlier release did not store the criteria's own headings, last known statuses or "
                "telephone extensions; your next `trialsift index` brings them."
            )
    return job.summary


def rollback(engine: Engine, alias: str) -> Summary:
    """Swaps the live generation with the previous one, so a second rollback undoes the first."""
    with Job("rollback", engine, alias) as job:
        previous = job.indexes().previous
        if previous is None:
            raise NotFoundError(f"{alias!r} has no earlier load to go back to; run `trialsift index SOURCE`.")
        if not is_searchable(read_info(engine, previous)[1]):
            raise InputError(
                "Another release made the earlier load, and this one cannot search it; nothing changed. "
                "To go back, install that release and run its `trialsift rollback`."
            )
        job.switch_to(previous)
    return job.summary


def _rebuild(job: Job, sources: Sequence[Source]) -> None:
    records, vocabulary = read_records(sources), _vocabulary(job)
    info = _new_info(vocabulary, job.options.recommenders or [DEFAULT_RECOMMENDER])
    info.scope = next((source.scope for source in sources if isinstance(source, Download)), Scope())
    info.data_date = _processed_on(sources)
    # A forced load may be replacing an index whose shards are lost.
    build_afresh(job, records, vocabulary, info, reuse=not job.options.force)


def _still_offered(job: Job, recommenders: Sequence[str]) -> list[str]:
    kept = [name for name in recommenders if name in RECOMMENDER_NAMES] or [DEFAULT_RECOMMENDER]
    job.summary.notices += (
        f"The recommender {name!r} is no longer offered; this load has {', '.join(kept)}."
        for name in recommenders
        if name not in kept
    )
    return kept


def _new_info(vocabulary: Vocabulary, recommenders: Sequence[str]) -> Info:
    return Info(
        tagger_version=TAGGER_VERSION,
        vocabulary_digest=vocabulary.digest,
        own_vocabulary=vocabulary.digest != packaged_digest(),
        packaged_digest=packaged_digest(),
        recommenders=list(dict.fromkeys(recommenders)),
    )


def _vocabulary(job: Job, chosen: Vocabulary | None = None) -> Vocabulary:
    """The user's own is kept, and gains what a new release has added to the packaged one."""
    live = job.predecessor
    vocabulary = chosen or (live.vocabulary if live and live.info.own_vocabulary else packaged_vocabulary())
    if live is None or packaged_digest() in (vocabulary.digest, live.info.packaged_digest):
        return vocabulary
    merged = with_missing(vocabulary, packaged_vocabulary())
    job.summary.notices.append(
        f"Your vocabulary is kept, and gained {len(merged.table.keys) - len(vocabulary.table.keys):,} names "
        "from this release. For the release's corrections to names that you already had, "
        "run `trialsift retag --packaged-vocabulary` and add your tables again."
    )
    return merged


def _processed_on(sources: Sequence[Source]) -> str:
    return next((source.registry.processed_on() for source in sources if isinstance(source, Download)), "")


def _searchable(live: Generation) -> Generation:
    if not is_searchable(live.info):
        raise OutdatedError
    return live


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
