"""The side-by-side page, blind grading, live experiments and the HTML report."""
