"""One HTML file that needs no network, script or other file."""

from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from guidang_trainer.evaluation import tables
from guidang_trainer.evaluation.scores import Evaluation, LabelScores

_TICKS = 5
# The precision axis starts at the highest of these that leaves every point in view.
_FLOORS = (0.95, 0.9, 0.75, 0.5, 0.0)


class Plot(NamedTuple):
    """Share accepted against precision. Each series is its place among the results, and scores."""

    kind: str
    floor: float
    series: list[tuple[int, LabelScores]]

    def ticks(self) -> list[tuple[float, float]]:
        """A share and a precision for each line of the grid."""
        steps = [tick / _TICKS for tick in range(_TICKS + 1)]
        return [(step, self.floor + step * (1 - self.floor)) for step in steps]

    def x(self, share: float) -> float:
        return round(60 + 460 * share, 1)

    def y(self, precision: float) -> float:
        return round(15 + 240 * (1 - precision) / (1 - self.floor), 1)


def render_page(evaluation: Evaluation) -> str:
    templates = Environment(
        loader=PackageLoader("guidang_trainer.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = templates.get_template("page.html")
    return template.render(evaluation=evaluation, plots=_plots(evaluation), tables=tables)


def _plots(evaluation: Evaluation) -> list[Plot]:
    by_kind: dict[str, list[tuple[int, LabelScores]]] = {}
    for place, result in enumerate(evaluation.results):
        for kind, scores in tables.kinds(result.scores):
            by_kind.setdefault(kind, []).append((place, scores))
    return [Plot(kind, _floor(series), series) for kind, series in by_kind.items()]


def _floor(series: list[tuple[int, LabelScores]]) -> float:
    precisions = [point.precision for _, scores in series for point in scores.curve]
    precisions += [
        scores.accepted_precision for _, scores in series if scores.accepted_precision is not None
    ]
    return next(floor for floor in _FLOORS if floor <= min(precisions))
