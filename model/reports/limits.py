"""How much is read for one patient. Each limit is far above a real report."""

MAX_FILES = 20
# Of all the files together, once unpacked.
MAX_BYTES = 50_000_000
MAX_PAGES = 200
MAX_PROSE_CHARACTERS = 1_000_000
MAX_NESTING = 64
# Variants in a file, or resources in a bundle.
MAX_RECORDS = 100_000
# A whole exome can have thousands of passenger mutations, which would drown the drivers.
MAX_MARKERS = 100
