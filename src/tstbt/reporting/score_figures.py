"""Figures drawn from scores."""

from tstbt.evaluation.analysis import Analysis, Column
from tstbt.reporting.document import Picture
from tstbt.reporting.drawing import COLOURS, panels
from tstbt.reporting.score_tables import label


def tst_gains(analysis: Analysis) -> list[Picture]:
    twins, metrics = analysis.results.twins, list(analysis.results.scored)
    if not twins:
        return []
    present = {column.split for column in analysis.columns if column.test_set == analysis.headline}
    splits: list[str] = [half for half in ("original", "reverse") if half in present] or ["all"]
    figure, axes = panels(len(metrics), 2 + 2.6 * len(metrics), 1.3 + 0.4 * len(twins), sharey=True)
    for axis, metric in zip(axes, metrics, strict=True):
        axis.axvline(0, color="grey", linewidth=0.8)
        for number, split in enumerate(splits):
            gains = [analysis.comparisons[Column(analysis.headline, split, metric)][pair] for pair in twins]
            places = [row + 0.25 * (number - (len(splits) - 1) / 2) for row in range(len(twins))]
            errors = [gain.high - gain.delta for gain in gains]
            axis.errorbar([gain.delta for gain in gains], places, xerr=errors, fmt="os"[number], ms=4, label=split)
        axis.set_xlabel(f"{label(metric)} gain from TST")
    axes[0].set_yticks(range(len(twins)), [name for name, _ in twins])
    axes[0].set_ylim(len(twins) - 0.5, -0.5)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    caption = f"Each TST system less its twin, with uncorrected {1 - analysis.settings.alpha:.0%} intervals."
    return [Picture("tst-gains", caption, figure)]


def original_against_reverse(analysis: Analysis, metric: str) -> list[Picture]:
    columns = [Column(analysis.headline, half, metric) for half in ("original", "reverse")]
    if not all(column in analysis.columns for column in columns):
        return []
    places = {
        system.name: tuple(float(analysis.values(column, system.name).mean()) for column in columns)
        for system in analysis.results.systems
    }
    figure, (axis,) = panels(1, 8, max(4.2, 0.2 * len(places)))
    for restyled, twin in analysis.results.twins:
        axis.annotate("", places[restyled], places[twin], arrowprops={"arrowstyle": "->", "color": "#999999"})
    points = [
        axis.scatter(*place, color=COLOURS[number % len(COLOURS)], marker="os^Dv"[number // len(COLOURS) % 5], zorder=3)
        for number, place in enumerate(places.values())
    ]
    figure.legend(points, [f" {name}" for name in places], loc="outside right center")
    axis.set(xlabel=f"{label(metric)}, original half", ylabel=f"{label(metric)}, reverse half")
    arrows = " Arrows lead from a system to its TST twin." * bool(analysis.results.twins)
    return [Picture("original-against-reverse", f"The two halves against each other.{arrows}", figure)]
