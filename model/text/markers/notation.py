"""The many ways of writing one change to a gene, read into one: `p.Val600Glu` gives `V600E`."""

import re

_AMINO_ACIDS = dict(
    zip(
        "ala arg asn asp cys gln glu gly his ile leu lys met phe pro ser thr trp tyr val ter".split(),  # noqa: SIM905
        "ARNDCQEGHILKMFPSTWYV*",
        strict=True,
    )
)
_THREE_LETTERS = "|".join(_AMINO_ACIDS)
_RESIDUE = rf"(?:{_THREE_LETTERS}|[ac-ik-np-tvwy])"
_EDIT = r"(?:delins|del|dup|ins|fs)"

PROTEIN_CHANGE = (
    rf"(?:p\.? ?\(?)?{_RESIDUE}\d{{2,4}}(?!_splice)"
    rf"(?:[_-]{_RESIDUE}\d{{2,4}})?(?:{_RESIDUE}?{_EDIT}[a-z*\d]*|(?:{_RESIDUE}|[x*])(?:/[a-z](?![a-z\d]))*)?"
    r"|(?:p\.)?[a-z]\d{2,4}_splice"
)
_EXON_EDIT = r"(?:del|ins|skip)(?:etions?|ertions?|ping)?"
_MORE_EXONS = r"(?:(?:, ?|,? or |,? and |/)\d{1,2}\b(?! ?(?:prior|line|cycle|year|month|week|y\W?o|[%+])))*"
EXON_CHANGE = (
    rf"(?:{_EXON_EDIT} (?:in |of )?)?ex(?:ons?)?[ -]?\d{{1,2}}{_MORE_EXONS}(?:[ -]?\(?{_EXON_EDIT})?"
    r"|del[ -]?19|e?(?:19[ -]?del|20[ -]?ins)(?:etions?|ertions?)?"
)
CHANGE = rf"(?:{EXON_CHANGE}|{PROTEIN_CHANGE})(?![a-z\d])"
# A change to the DNA, with or without its "c.". The table of variants names the well-known ones.
DNA_CHANGE = (
    r"c\. ?[-*]?\d[\d_+-]{0,24} ?(?:[acgt]{1,9} ?> ?[acgt]{1,9}|(?:del|dup|ins)[a-z\d]{0,40})"
    r"|\d{3,5}(?:del|ins|dup)[acgt]{1,9}"
)

_EXON = re.compile(EXON_CHANGE)
_PROTEIN_PREFIX = re.compile(rf"p\.? ?\(?(?={_RESIDUE}\d)")
_SPELT_OUT = re.compile(_THREE_LETTERS)
# What a frameshift goes on to, and where it stops, only some reports say.
_FRAMESHIFT = re.compile(r"[A-Z]?fs[A-Z*\d]*")
_LOWER_EDIT = re.compile(_EDIT, re.I)

# Sites so well known that clinicians leave the gene out.
HOTSPOT_GENES = {
    "V600": "BRAF",
    "K601": "BRAF",
    "L858": "EGFR",
    "T790": "EGFR",
    "C797": "EGFR",
    "L861": "EGFR",
    "G719": "EGFR",
    "S768": "EGFR",
    "exon19del": "EGFR",
    "exon20ins": "EGFR",
    "exon14skip": "MET",
    "G12": "KRAS",
    "G13": "KRAS",
    "V617": "JAK2",
    "T315": "ABL1",
    "R132": "IDH1",
    "R140": "IDH2",
    "R172": "IDH2",
    "D816": "KIT",
    "D842": "PDGFRA",
    "D835": "FLT3",
    "G1202": "ALK",
    "H1047": "PIK3CA",
    "E545": "PIK3CA",
    "Y220": "TP53",
    "L265": "MYD88",
    "C481": "BTK",
    "M918": "RET",
}


def read_changes(written: str) -> list[str]:
    """The changes in a lower-case match of `CHANGE`; `v600e/k` holds two."""
    if _EXON.fullmatch(written):
        edit = next((edit for edit in ("del", "ins", "skip") if edit in written), "")
        return [f"exon{number}{edit}" for number in re.findall(r"\d+", written)]
    if written.endswith("_splice"):
        return [f"X{written.removeprefix('p.')[1:]}"]
    if prefix := _PROTEIN_PREFIX.match(written):
        written = written[prefix.end() :]
    short = _SPELT_OUT.sub(lambda name: _AMINO_ACIDS[name[0]], written).upper().replace("-", "_")
    edited = _LOWER_EDIT.sub(lambda edit: edit[0].lower(), short)
    first, *others = _FRAMESHIFT.sub("fs", edited).split("/")
    # X stands for any residue, which is what the bare site means.
    return [first.removesuffix("X"), *(first[:-1] + residue for residue in others)]


def is_bare_site(change: str) -> bool:
    """Whether it names a codon and no change to it, as `V600` does, and as the stain S100 seems to."""
    return change[1:].isdigit()


def hotspot_gene(change: str) -> str | None:
    site = re.match(r"[A-Z]\d+", change)
    return HOTSPOT_GENES.get(site[0] if site else change)
