"""What the registry is asked when a load is limited to a condition."""

# The registry widens a word by MeSH, where marrow cancers are not neoplasms, and not every record has MeSH.
_ONCOLOGY = (
    *("cancer", "neoplasm", "neoplasia", "tumor", "malignancy", "malignant", "oncology", "metastasis"),
    *("metastatic", "carcinoma", "adenocarcinoma", "sarcoma", "melanoma", "mesothelioma", "glioma"),
    *(
        "glioblastoma",
        "neuroblastoma",
        "leukemia",
        "lymphoma",
        "myeloma",
        "myelodysplastic",
        "myelodysplasia",
    ),
    *("MDS", "myeloproliferative", "myelofibrosis", '"polycythemia vera"', "thrombocythemia", "mastocytosis"),
    *("histiocytosis", "lymphoproliferative", "macroglobulinemia", '"monoclonal gammopathy"'),
    *('"AL amyloidosis"', '"light chain amyloidosis"', "Castleman"),
)


def condition_query(condition: str) -> str:
    """In the registry's search syntax. `cancer` stands for all of oncology."""
    return " OR ".join(_ONCOLOGY) if condition.lower() in ("cancer", "cancers", "oncology") else condition
