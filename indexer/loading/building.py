"""From records to a live generation, either afresh or on top of the one that is live."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from msgspec.structs import replace

from trialsift.indexer.generations import companion
from trialsift.indexer.generations.aliases import delete_indexes
from trialsift.indexer.generations.generation import Generation
from trialsift.indexer.generations.info import Info
from trialsift.indexer.generations.recipe import recipe
from trialsift.indexer.generations.stored import is_readable, read_fingerprints
from trialsift.indexer.loading.draft import Draft
from trialsift.indexer.loading.errors import RefusedError
from trialsift.indexer.loading.frame import Job
from trialsift.indexer.loading.loader import Loader
from trialsift.indexer.sources.formats.record import Record
from trialsift.indexer.sources.formats.values import EXAMPLE_PREFIX
from trialsift.model.errors import InputError
from trialsift.model.recommenders import fit_recommender
from trialsift.model.vocabulary.table import Vocabulary


def build_afresh(
    job: Job, records: Iterable[Record], vocabulary: Vocabulary, info: Info, *, reuse: bool
) -> None:
    """With `reuse`, a trial that is live and unchanged keeps its document. Fills in the rest of `info`."""
    draft, held = _started_draft(job, vocabulary, reuse)
    loader = Loader(job, draft, vocabulary, held, keep_held=False)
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
    latest = draft.latest_update()
    info.data_date, info.cursor = max(info.data_date, latest), info.cursor or latest
    _publish(job, draft, info, files)


def build_on(
    job: Job,
    live: Generation,
    held: dict[str, int],
    records: Iterable[Record],
    processed_on: str,
    *,
    syncs: bool,
) -> None:
    """Keeps the vocabulary and the recommenders. If no trial changes, nor the date, nothing is written."""
    layout = job.options.layout
    draft = Draft(job.engine, job.alias, layout, recipe(live.info.vocabulary_digest, layout), live.index)
    loader = Loader(job, draft, live.vocabulary, held, keep_held=True)
    info = replace(live.info)
    with _discarded_if_refused(draft):
        loader.load(records)
        if not draft.exists and processed_on > info.data_date:
            draft.create()
        if not draft.exists:
            job.checks.bad_share()
            return
        _vet(job, loader, info)
    draft.finish(info.count)
    latest = draft.latest_update()
    info.data_date = max(info.data_date, processed_on, latest)
    if syncs:
        info.cursor = latest
    names = [companion.VOCABULARY, *map(companion.recommender_file, info.recommenders)]
    _publish(job, draft, info, {name: live.file(name) for name in names})


def _started_draft(job: Job, vocabulary: Vocabulary, reuse: bool) -> tuple[Draft, dict[str, int]]:
    """A draft with whatever an earlier job of the same recipe had written, and its fingerprints."""
    indexes = job.indexes()
    wanted = recipe(vocabulary.digest, job.options.layout)
    base = next(
        (one for one in indexes.of_recipe(wanted, or_live=reuse) if is_readable(job.engine, one)), None
    )
    draft = Draft(job.engine, job.alias, job.options.layout, wanted, base)
    draft.create()
    delete_indexes(job.engine, indexes.drafts)
    if not base:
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
    if job.options.stage:
        job.summary.notices.append(
            f"Servers of this release now search {draft.index}. "
            "Once no older one is left, run `trialsift retag`."
        )
    job.remove_unused()
