"""A trial as the engine stores it: tagged, and with the fields that filters need."""

from functools import lru_cache

import msgspec
from msgspec import field
from msgspec.structs import asdict

from trialsift.indexer.generations.digest import pack_digest
from trialsift.indexer.generations.facilities import facility_key
from trialsift.indexer.sources.countries import ANYWHERE, present_name, region_name
from trialsift.indexer.sources.versions import Version
from trialsift.model import tags
from trialsift.model.concepts import split_term
from trialsift.model.tags.annotate import Annotator
from trialsift.model.trial import CLOSED_STATUSES, Site, TaggedTrial, Trial
from trialsift.model.vocabulary.table import Vocabulary

Point = tuple[float, float]


class Document(TaggedTrial, kw_only=True, omit_defaults=True):
    fingerprint: int
    # The ids of the diseases that its titles and conditions name.
    diseases: list[str] = field(default_factory=list)
    merged_tags: str = ""
    digest: bytes = b""
    # Its `Terms` again, which a rebuild reads of every trial without opening its document.
    packed_terms: bytes = b""
    unplaced_regions: list[str] = field(default_factory=list)
    open_facilities: list[str] = field(default_factory=list)
    updated: str = ""
    countries: list[str] = field(default_factory=list)
    locations: list[Point] = field(default_factory=list)
    open_locations: list[Point] = field(default_factory=list)
    row: Trial | None = None
    record_date: str | None = None


class Terms(msgspec.Struct, gc=False):
    """The fields of a document that the recommender is fitted to."""

    mesh: list[str] = []
    mesh_counts: list[int] = []
    subjects: list[str] = []


@lru_cache(1)
def annotator_for(packed_vocabulary: bytes) -> Annotator:
    """Cached, so that forked workers inherit the automaton instead of building their own."""
    return Annotator(Vocabulary(packed_vocabulary))


def encode_document(version: Version, fingerprint: int, annotator: Annotator) -> bytes:
    fields = asdict(version)
    row, record_date = fields.pop("row"), fields.pop("record_date")
    open_sites = version.open_sites
    # Whoever asks for closed trials near a place means the sites that they had.
    reachable = version.sites if version.status in CLOSED_STATUSES else open_sites
    unplaced = {region_name(site.country, site.state) for site in reachable if site.lat is None}
    tagged = annotator.annotate(Trial(**fields))
    headline = tags.terms_at(tags.HEADLINE, tagged.tags)
    document = Document(
        **asdict(tagged),
        fingerprint=fingerprint,
        diseases=[term for term in headline if annotator.vocabulary[split_term(term)[0]].kind == "disease"],
        merged_tags=" ".join(tags.merged_tags(tagged.tags)),
        digest=pack_digest(tagged),
        packed_terms=msgspec.msgpack.encode(Terms(tagged.mesh, tagged.mesh_counts, tagged.subjects)),
        unplaced_regions=sorted(unplaced) if version.sites else [ANYWHERE],
        open_facilities=sorted(
            {facility_key(site.facility, site.city) for site in open_sites if site.facility}
        ),
        updated=version.last_update,
        countries=sorted({present_name(site.country) for site in version.sites} - {""}),
        locations=_points(version.sites),
        open_locations=_points(open_sites),
        row=row,
        record_date=record_date,
    )
    return msgspec.json.encode(document)


def _points(sites: list[Site]) -> list[Point]:
    return sorted({(site.lon, site.lat) for site in sites if site.lon is not None and site.lat is not None})
