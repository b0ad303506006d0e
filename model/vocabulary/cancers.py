"""Whether two diseases rule one another out, as the diagnosis of one patient."""

from functools import lru_cache

from trialsift.model.concepts import BLOOD_CANCER, NEOPLASMS, SITELESS_CANCERS, SOLID_TUMOR
from trialsift.model.vocabulary.table import Vocabulary

_CARCINOMA = "D002277"
# The kinds of each of these are different diseases. Those of any other may overlap: a serous ovarian
# cancer may also be platinum-resistant. Model-labelled.
_FAMILIES = (
    "gastrointestinal cancer",
    "thoracic cancer",
    "genitourinary cancer",
    "gynecologic cancer",
    "skin cancer",
    "endocrine cancer",
    "hepatobiliary cancer",
    "lung cancer",
    "leukemia",
    "acute leukemia",
    "myeloid malignancy",
    "myeloid leukemia",
    "lymphoid leukemia",
    "lymphoid malignancy",
    "B-cell malignancy",
    "lymphoma",
    "non-Hodgkin lymphoma",
    "B-cell lymphoma",
    "indolent lymphoma",
    "myeloproliferative neoplasm",
    "sarcoma",
    "bone sarcoma",
    "thyroid cancer",
    "neuroendocrine tumor",
    "gastroenteropancreatic neuroendocrine tumor",
    "central nervous system tumor",
    "brain tumor",
    "urinary tract cancer",
    "lymphoproliferative disorder",
)
_OPPOSITES = (
    ("squamous cell lung cancer", "non-squamous non-small cell lung cancer"),
    ("adenocarcinoma", "squamous cell carcinoma"),
    ("adenocarcinoma", "small cell carcinoma"),
    ("castration-resistant prostate cancer", "hormone-sensitive prostate cancer"),
    ("clear cell renal cell carcinoma", "non-clear cell renal cell carcinoma"),
    ("muscle-invasive bladder cancer", "non-muscle-invasive bladder cancer"),
    ("seminoma", "non-seminomatous germ cell tumor"),
    ("cutaneous melanoma", "uveal melanoma"),
    ("colon cancer", "rectal cancer"),
    ("low-grade serous ovarian cancer", "high-grade serous ovarian cancer"),
    ("ductal carcinoma in situ", "invasive ductal carcinoma"),
    ("low-grade glioma", "high-grade glioma"),
    ("hepatocellular carcinoma", "cholangiocarcinoma"),
    ("nasopharyngeal cancer", "oropharyngeal cancer"),
    ("B-cell acute lymphoblastic leukemia", "T-cell acute lymphoblastic leukemia"),
    ("type 1 diabetes", "type 2 diabetes"),
    ("Crohn disease", "ulcerative colitis"),
    ("HFrEF", "HFpEF"),
)


@lru_cache(maxsize=100_000)
def are_apart(first: str, second: str, vocabulary: Vocabulary) -> bool:
    ours, theirs = ({one, *vocabulary.ancestors(one)} for one in (first, second))
    if first in theirs or second in ours:
        return False
    families, opposites = _tables(vocabulary)
    only_ours, only_theirs = ours - theirs, theirs - ours
    if any(one in only_ours and other in only_theirs for one, other in opposites):
        return True
    kinds = {SOLID_TUMOR, BLOOD_CANCER}
    if ours & kinds and theirs & kinds and not ours & theirs & kinds:
        return True
    if not all(_is_placed(one, vocabulary) for one in (first, second)):
        return False
    shared = (one for one in ours & theirs if one in vocabulary.prominent and vocabulary.is_a(one, NEOPLASMS))
    return all(one in families for one in shared) and not _share_a_subtype(first, second, vocabulary)


@lru_cache(maxsize=10_000)
def is_a_histology(disease: str, vocabulary: Vocabulary) -> bool:
    """A kind of carcinoma that may arise in any organ."""
    return vocabulary.is_a(disease, _CARCINOMA) and not _is_placed(disease, vocabulary)


def _is_placed(disease: str, vocabulary: Vocabulary) -> bool:
    """Only our own table says truly where a cancer stands, and "carcinoma" may stand anywhere."""
    families, _ = _tables(vocabulary)
    lineage = (disease, *vocabulary.ancestors(disease))
    is_known = any(one in vocabulary.prominent and (one == disease or one not in families) for one in lineage)
    return NEOPLASMS in lineage and is_known and disease not in SITELESS_CANCERS


def _share_a_subtype(first: str, second: str, vocabulary: Vocabulary) -> bool:
    return any(first in lineage and second in lineage for lineage in _lineages(vocabulary))


@lru_cache(maxsize=2)
def _lineages(vocabulary: Vocabulary) -> list[frozenset[str]]:
    known = (one for one in vocabulary.prominent if one[0].isupper() or one.startswith("disease:"))
    return [frozenset(broader) for one in known if NEOPLASMS in (broader := vocabulary.ancestors(one))]


@lru_cache(maxsize=2)
def _tables(vocabulary: Vocabulary) -> tuple[frozenset[str], list[tuple[str, str]]]:
    def id_of(name: str) -> str:
        known = vocabulary.lookup(name)
        return known.readings[0] if known else ""

    pairs = [(id_of(first), id_of(second)) for first, second in _OPPOSITES]
    families = frozenset({SOLID_TUMOR, BLOOD_CANCER, *SITELESS_CANCERS, *map(id_of, _FAMILIES)})
    return families, pairs + [(second, first) for first, second in pairs]
