"""From records to a live generation, either afresh or on top of the one that is live."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from msgspec.structs import replace

from trialsift.indexer.generations import companion
from trialsift.indexer.generations.aliases import delete_indexes
from trialsift.indexer.generations.generation import Generation, packaged_digest
from trialsift.indexer.generations.info import Info, Scope
from trialsift.indexer.generations.stored import is_readable, read_fingerprints
from trialsift.indexer.loading.draft import Draft, recipe
from trialsift.indexer.loading.errors import RefusedError
from trialsift.indexer.loading.frame import Job
from trialsift.indexer.loading.loader import Loader
from trialsift.indexer.sources.formats.record import Record
from trialsift.indexer.sources.formats.values import EXAMPLE_PREFIX
from trialsift.model.errors import InputError
from trialsift.model.recommenders import fit_recommender
from trialsift.model.tags.annotate import TAGGER_VERSION
from trialsift.model.vocabulary.table import Vocabulary


def build_afresh(
    job: Job,
    records: Iterable[Record],
    vocabulary: Vocabulary,
    recommenders: Sequence[str],
    scope: Scope,
    cursor: str | None = None,
) -> None:
    """Without a `cursor`, the next sync starts from the date of the data."""
    draft, held = _resumed_draft(job, vocabulary)
    loader = Loader(job, draft, vocabulary, held, keep_held=False)
    info = Info(
        tagger_version=TAGGER_VERSION,
        vocabulary_digest=vocabulary.digest,
        own_vocabulary=vocabulary.digest != packaged_digest(),
        recommenders=list(dict.fromkeys(recommenders)),
        scope=scope,
    )
    with _discarded_if_refused(draft):
        loader.load(records)
        _vet(job, loader, info)
    job.options.progress("Fitting the recommender", None)
    files = {companion.VOCABULARY: vocabulary.packed}
    # The engine writes out its segments meanwhile.
    with ThreadPoolExecutor(1) as background:
        finished = background.submit(draft.finish, info.count)
        counts = loader.term_counts()
        for name in info.recommenders:
            files[companion.recommender_file(name)] = fit_recommender(name, counts, vocabulary).to_bytes()
        finished.result()
    info.data_date = draft.data_date()
    info.cursor = info.data_date if cursor is None else cursor
    _publish(job, draft, info, files)


def build_on(
    job: Job, live: Generation, held: dict[str, int], records: Iterable[Record], *, syncs: bool
) -> None:
    """Keeps the vocabulary and the recommenders. If no trial changes, nothing is written."""
    live.check_tagger()
    layout = job.options.layout
    draft = Draft(job.engine, job.alias, layout, recipe(live.info.vocabulary_digest, layout), live.index)
    loader = Loader(job, draft, live.vocabulary, held, keep_held=True)
    info = replace(live.info)
    with _discarded_if_refused(draft):
        loader.load(records)
        if not draft.exists:
            job.checks.bad_share()
            return
        _vet(job, loader, info)
    draft.finish(info.count)
    info.data_date = draft.data_date()
    if syncs:
        info.cursor = info.data_date
    names = [companion.VOCABULARY, *map(companion.recommender_file, info.recommenders)]
    _publish(job, draft, info, {name: live.file(name) for name in names})


def _resumed_draft(job: Job, vocabulary: Vocabulary) -> tuple[Draft, dict[str, int]]:
    """A draft with whatever an unfinished job of the same recipe had written, and its fingerprints."""
    indexes = job.indexes()
    wanted = recipe(vocabulary.digest, job.options.layout)
    unfinished = indexes.draft_of(wanted)
    if unfinished and not is_readable(job.engine, unfinished):
        unfinished = None
    draft = Draft(job.engine, job.alias, job.options.layout, wanted, unfinished)
    draft.create()
    delete_indexes(job.engine, indexes.drafts)
    if not unfinished:
        return draft, {}
    draft.refresh()
    return draft, read_fingerprints(job.engine, draft.index)


@contextmanager
def _discarded_if_refused(draft: Draft) -> Iterator[None]:
    """After any other failure the draft stays, for the next run to resume from."""
    try:
        yield
    except (RefusedError, InputError):
        draft.discard()
        raise


def _vet(job: Job, loader: Loader, info: Info) -> None:
    """Notes in `info` what was loaded, and refuses a load that should not go live."""
    kinds = {nct_id.startswith(EXAMPLE_PREFIX) for nct_id in loader.trials}
    if len(kinds) > 1:
        raise InputError("Example trials cannot be mixed with real ones; load the real sources alone.")
    info.examples, info.count = True in kinds, len(loader.trials)
    job.checks.bad_share()
    job.checks.size(info, job.predecessor.info if job.predecessor else None)


def _publish(job: Job, draft: Draft, info: Info, files: dict[str, bytes]) -> None:
    job.options.progress("Going live", None)
    draft.seal(info, files)
    job.switch_to(draft.index)
    job.remove_unused()
