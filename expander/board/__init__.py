"""One packet for the patients of a tumour board."""
