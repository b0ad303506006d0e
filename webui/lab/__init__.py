"""The side-by-side page, blind grading, live experiments and the HTML report."""

from trialsift.webui.lab import live
from trialsift.webui.lab.views import blueprint

__all__ = ["blueprint", "live"]
