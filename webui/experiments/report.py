"""A comparison as one HTML file, with no script and nothing to fetch."""

from dataclasses import dataclass
from math import ceil

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from trialsift.expander.experiments.outcome import Comparison, Contrast, QueryContrast
from trialsift.expander.experiments.statistics import format_p
from trialsift.webui.pages.template_filters import FILTERS

_HEIGHT = 200
_TICKS = 4


@dataclass
class Plot:
    """A bar for each query, the highest first. Heights and ticks are in pixels from the top."""

    bars: list[tuple[QueryContrast, float]]
    low: float
    high: float
    step: float

    @property
    def ticks(self) -> list[float]:
        return [self.low + self.step * tick for tick in range(round((self.high - self.low) / self.step) + 1)]

    def y(self, value: float) -> float:
        return round(_HEIGHT * (self.high - value) / (self.high - self.low), 1)


def plot(contrast: Contrast) -> Plot:
    """The difference in score if there are judgments, or else the rank change."""
    if contrast.verdict:
        bars = [(query, query.gain) for query in contrast.queries if query.scores]
    else:
        bars = [(query, query.lists.rank_change) for query in contrast.queries]
    bars.sort(key=lambda bar: -bar[1])
    up, down = max(bars[0][1], 0), max(-bars[-1][1], 0)
    steps = (factor * 10.0**power for power in range(-2, 6) for factor in (1, 2, 5))
    step = next(step for step in steps if step * _TICKS >= max(up, down))
    return Plot(bars, -step * ceil(down / step), step * max(ceil(up / step), 1), step)


def render_report(comparison: Comparison) -> str:
    folders = ("experiments/templates", "experiments/static", "static")
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("trialsift.webui", folder) for folder in folders]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS, format_p=format_p)
    return environment.get_template("lab/report.html").render(
        comparison=comparison, plot=plot, height=_HEIGHT
    )
