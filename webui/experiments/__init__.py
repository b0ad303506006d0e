"""The side-by-side page, blind grading, live experiments and the HTML report."""

from trialsift.webui.experiments import live
from trialsift.webui.experiments.views import blueprint

__all__ = ["blueprint", "live"]
