"""The registry has renamed some countries, and older downloads keep the former names."""

FORMER_NAMES = {
    "Bahamas": "The Bahamas",
    "Brunei Darussalam": "Brunei",
    "Congo, The Democratic Republic of the": "Democratic Republic of the Congo",
    "Czech Republic": "Czechia",
    "Côte D'Ivoire": "Côte d\N{RIGHT SINGLE QUOTATION MARK}Ivoire",
    "Iran, Islamic Republic of": "Iran",
    "Korea, Republic of": "South Korea",
    "Lao People's Democratic Republic": "Laos",
    "Libyan Arab Jamahiriya": "Libya",
    "Macedonia, The Former Yugoslav Republic of": "North Macedonia",
    "Moldova, Republic of": "Moldova",
    "Russian Federation": "Russia",
    "Swaziland": "Eswatini",
    "Syrian Arab Republic": "Syria",
    "Turkey": "Turkey (Türkiye)",
}


def present_name(country: str) -> str:
    return FORMER_NAMES.get(country, country)


ANYWHERE = "?"


def region_name(country: str, state: str = "") -> str:
    """Where a site without coordinates lies. Only the United States' states are spelt reliably."""
    country = present_name(country)
    return f"{country}/{state}" if country == "United States" and state else country or ANYWHERE
