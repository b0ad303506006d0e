"""Files to a patient: one reader to a format. `read.py` chooses among them."""

from trialsift.model.reports.read import Reports, read_files

__all__ = ["Reports", "read_files"]
