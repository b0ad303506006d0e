"""The words in which reports and trials describe a gene or marker, as patterns over lower-case text."""

import re

from trialsift.model.concepts import Mention
from trialsift.model.text.markers.notation import CHANGE, DNA_CHANGE
from trialsift.model.text.markers.scores import SCORE

ALTERATIONS = {
    "loss": r"loss[ -]of[ -]function|lof|loss|lost|delet(?:ions?|ed)|del|deficien(?:t|cy)|null|inactivat\w+"
    r"|truncat\w+",
    "mutation": r"mutat\w+|mutants?|muts?(?!/mb)|variants?|missense|nonsense|frameshift",
    "amplification": r"amplif\w+|amp|(?:copy[ -]number )?gains?",
    "overexpression": r"over[ -]?express\w+",
    "fusion": r"fusions?|fused|re-?arrange\w+|translocat\w+",
}
_ALTERED = (
    r"alter(?:ations?|ed)|aberra(?:tions?|nt)"
    r"|abnormalit\w+|(?<=53[ -])abn(?:ormal)?|express\w+|(?:hyper)?methylation"
)
_FOUND = r"(?:detected|identified)"
_WORDS = {
    "uncertain": r"vus|variants? of (?:unknown|uncertain|undetermined) (?:clinical )?significance"
    r"|likely benign",
    **ALTERATIONS,
    "altered": rf"{_ALTERED}|driven|genes?|oncogenes?|carriers?|transcripts?",
    "negative": r"negativ(?:e|ity)(?! for)|neg(?! for)|wild[ -]?type|wt|(?:un|non-? ?|not )(?:mutated|mutant"
    r"|amp(?:lified)?|(?:over-?)?express(?:ed|ing)|methylated|rearranged|(?:co-?)?deleted)"
    rf"|(?:not|none) (?:{_FOUND}|found|seen|present)|undetect(?:ed|able)|not high|none(?! of)|absent"
    r"|proficient|stable(?! disease)|intact|retained|preserved|conserved|[fcs]?ish ?-(?! ?\w)"
    r"|(?<=\w[ -])normal(?! (?:tissues?|cells?|range|limits?|for|in|of|(?:\w+ )?function)\b)"
    r"|0(?:\+|(?=[/-]1\+))|unmeth|unmut|allred (?:score )?[0-2](?:/8)?|(?<=r )[02]/8"
    r"|(?<=[:|] )no(?= ?(?:[,;.|\n]|$))|(?<=[:|] )nd(?= ?(?:[,;.|\n]|$))",
    "low": r"(?:ultra-?)?low(?![ -](?:grade|risk|dose))",
    "positive": r"positiv(?:e|ity)(?! for)|pos|(?:hyper)?methylated|[fcs]?ish ?\+"
    r"|(?:(?<=diffuse )|(?<=ly )|(?<=focal )|(?<=strong ))\+"
    r"|allred (?:score )?[3-8](?:/8)?|(?<=r )[3-8]/8",
    "high": r"high(?![ -](?:grade|risk|dose))",
    "equivocal": r"equivocal|indeterminate|inconclusive",
    "pending": r"pending|unknown|awaited|qns|sent|requested|ordered"
    r"|not (?:yet )?(?:tested|done|known|sent|performed|assessed|evaluated|back|resulted|available"
    r"|reported|run)"
    r"|(?:cannot|could not) be (?:determined|assessed|evaluated|excluded|performed|interpreted|called)"
    r"|no (?:result|call)|in (?:process|progress)|to follow|unavailable|outstanding|cancell?ed|n/a"
    r"|quantity not sufficient|(?:un|in|non-?)evaluable",
    "question": r"status|test(?:s|ing|ed)?|analysis|assessment|determination|screening"
    r"|(?:must|should|will|to) be (?:known|determined|available|tested|assessed|evaluated|performed)",
    "therapy": r"inhibit\w+|tkis?|antibod\w+|mabs?|antagonists?|agonists?|block(?:ade|ers?|ing)"
    r"|degraders?|adcs?"
    r"|direct(?:ed)|target(?:ed|ing)|therap(?:y|ies)|agents?|bispecific|car(?:[ -]?t)?",
}
_NAMED_WORDS = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _WORDS.items())
_QUALIFIERS = (
    r"activating|sensiti[sz]ing|sensitive|somatic|germline|pathogenic|deleterious|genomic|genetic"
    r"|point|driver"
    r"|likely|deep|biallelic|homozyg(?:ous|\.)?|common|uncommon|reportable|actionable|promoter"
    r"|nuclear|evidence of"
)
_ASSAYS = (
    r"(?:(?:by|via|on) )?(?:ihc|immunohistochemi\w+|[fcs]?ish|in situ hybridi[sz]ation|ngs|pcr|sequencing)"
    r"|stain(?:ing)?|assay|results?|clone|22c3|28-8|sp\d{1,3}|(?<=\()\w?\d[a-z]\d{1,2}|muts?/mb"
    r"|ve1|43-14a|cn[av]|(?<=\| )(?:seq|[dr]na(?:-tumor)?)"
    r"|diffuse(?:ly)?|strong(?:ly)?|focal(?:ly)?|membranous"
    r"|(?<=2\+ )with|(?<=2\+, )with"
    r"|cep ?17|ratio|nm_[\d.]{6,12}|mmr"
    r"|[tc]ps|tc|(?:proportion |combined positive )?score(?: \([tc]ps\))?(?: of)?"
)
_FILLER = (
    rf"(?:[tc]ps|ratio) of|{_ASSAYS}|{_QUALIFIERS}|tumou?r|proteins?|receptors?|tyrosine|kinase"
    r"|(?:exonuclease )?domain|bzip|copy[ -]number|chromosomal|stop[ -]gain(?:ed)?|in-?frame|all(?: four| 4)?"
    r"|pathway|checkpoint|monoclonal|small[ -]molecule|resistance|shows?|showed|is|was|are|were"
    r"|and|or|vs\.?|versus|either|e\.g\.|i\.e\.|including"
    r"|(?:on|in|of)(?= [<>]| less| at least)|of(?= \d)|intermediate|codons? \d{1,4}"
)
# "No mutation" and "positive for fusion" speak of the gene before them, unless they go on to name another.
_OWN_ALTERATION = (
    rf"(?= (?:(?:{_QUALIFIERS}|gene|an?) ){{0,3}}(?:{'|'.join(ALTERATIONS.values())}|{_ALTERED}|staining)\b"
    rf"(?!(?: {_FOUND})? (?:in|of(?! (?:nuclear )?expression)|for)\b))"
)
_FINDING = rf"(?P<found>{_FOUND}|positive for{_OWN_ALTERATION})"
_DENIAL = rf"(?P<denial>(?:no|without|negative for){_OWN_ALTERATION})"
# A report may give the result on a line of its own. Above a list, that line is a heading.
_NEXT_LINE = (
    rf"[ \t:]{{0,4}}\n[ \t]{{0,8}}(?:result: ?)?"
    rf"(?=(?:negative|positive|equivocal|(?:not |none |no \w+ )?{_FOUND})"
    r"[ .]{0,2}(?:\(|$|\n(?!\s*(?:[-*•]|\w+[,;] ))))"
)
NEXT = re.compile(
    rf"(?P<gap>{_NEXT_LINE}|\)? ?\.{{3,80}} ?|[ \t(),:=|/\[\]?-]{{0,5}})(?:(?P<change>{CHANGE})"
    rf"|(?:(?P<dna>{DNA_CHANGE})|{_NAMED_WORDS}|{_FINDING}|{_DENIAL}|{_FILLER})(?![a-z\d])"
    rf"|(?P<faint>1\+)|(?P<moderate>2\+)|(?P<strong>3\+)|(?P<score>{SCORE}))"
)
# A name spelt out, or a method, in brackets between its symbol and its result.
GLOSS = re.compile(
    r" \((?:[a-z ,-]|\d(?!\d)){15,70}\)(?=[ :-]{1,3}(?:negative|positive|(?:un)?methylated|status))"
    r"| \((?!ex|itd|tkd|mut|amp|fus|[fcs]?ish)[a-z -]{3,14}\)(?=[ :|-]{1,3}(?:negative|positive"
    r"|(?:not )?detected))"
)
_PLUS = r"\+(?!/-)|\s?\(\+\)|\s\+(?=$|[,/;).\n]| \()|\s?\+ve"
# A hyphen is a minus sign unless a word hangs on it, here or later as in "EGFR- or ALK-positive".
_HANGING = (
    r"[a-z\d(<>-]|,? (?:and|or|and/or) (?![a-z\d]+(?:\+|-(?!\w)))"
    r"|\)? ?(?:pos|mut|low|amp|targ|dir|tyr|tki|inh|path)| [<>\d]+(?:%|\.\d| ?mut)"
)
SIGN = re.compile(rf"(?P<plus>{_PLUS})|\s?\(-\)|\s?-ve\b|\s-(?=$|[,/;)])|-(?!{_HANGING})")
_AIMS_AT = (
    r"(?:inhibitors?|inhibition|antibod\w+) (?:of|to|against|(?:specific|selective) (?:to|for))"
    r"|targeting|against|(?:that|which) (?:\w+ly )?(?:target|inhibit|block)s?|directed (?:at|to|towards?)"
)
PREVIOUS = re.compile(
    rf"(?<![a-z\d])(?:(?P<drug>anti[ -]{{0,2}}|(?:{_AIMS_AT}) (?:the )?)"
    rf"|(?P<non>non[ -]?)|(?P<other_than>non-)?(?P<change>{CHANGE})(?:[ -]muta\w+)? (?:(?:in|of) (?:the )?)?"
    rf"|(?:{_NAMED_WORDS})(?P<link> (?:in|of|involving|for) (?:the |either )?|[ -]))$"
)
# The words that describe a gene from directly before it.
ADJECTIVE = re.compile(
    r"mutant|mutated|amplified|deleted|rearranged|wild|wt|low|high|overexpressing|un(?!known"
    r"|detect)|non(?!e|s)"
    r"|methylated|retained|intact|inactivat(?:ed|ing)|truncat(?:ed|ing)"
)
# Names of a test, which say nothing of its result.
TEST_NAME = re.compile(
    r"(?:dna )?mismatch.repair(?:.proteins)?|mmr(?:.(?:ihc|proteins?|status))?|microsatellite(?:.status)?"
)
# Stains and bands of a chromosome, whose names look like a codon: S100, p40, (q22;q12).
FALSE_CODON = re.compile(r"(?:s100[abp]?|p\d{2,3}|p504s)(?![\w*])|q\d\d(?:\.\d|;)")

# No tumour is typed by these, so beside a word of treatment they mean the drugs against them.
DRUG_TARGETS = frozenset(
    f"gene:{symbol}"
    for symbol in (
        *("PDCD1", "CD274", "CTLA4", "LAG3", "CDK4-6", "PARP", "VEGFA", "VEGFR"),
        *("MEK", "MTOR", "BTK", "JAK", "TNFRSF17", "CD38"),
    )
)
_OUTCOME = re.compile(r"([ -])(?:refractory|resistant|na.ve|experienced|exposed|pretreated|failure)\b")
_GIVEN = re.compile(r"\b(?:post-|(?:post|s/p|after|prior|previous|failed|progress\w+ on|refractory to) )$")
_LONGEST_CUE = 16


def stands_for_its_drugs(lowered: str, gene: Mention) -> bool:
    """As in "PD-1 refractory" and "post-CDK4/6". Other genes need the hyphen: not "FLT3 refractory AML"."""
    is_target = gene.id in DRUG_TARGETS
    if outcome := _OUTCOME.match(lowered, gene.end):
        return is_target or outcome[1] == "-"
    if not (is_target or lowered.endswith("post-", 0, gene.start)):
        return False
    return bool(_GIVEN.search(lowered, max(0, gene.start - _LONGEST_CUE), gene.start))
