"""A sweep's trials, its picture of the space, importances and history."""

from itertools import accumulate
from pathlib import Path
from typing import Any

from tstbt.reporting.document import Cell, Picture, Section, Table, fixed
from tstbt.reporting.drawing import COLOURS, panels
from tstbt.reporting.writing import slug, write_csv


def _draw_space(figure: Any, axis: Any, study: dict[str, Any]) -> None:
    keys = study["keys"]
    y_key, x_key = keys[0], keys[1] if len(keys) > 1 else None

    def places(trials: list[dict[str, Any]]) -> tuple[list[Any], list[Any]]:
        return [t["point"][x_key] if x_key else t["number"] for t in trials], [t["point"][y_key] for t in trials]

    complete = [trial for trial in study["trials"] if trial["value"] is not None]
    dots = axis.scatter(*places(complete), c=[trial["value"] for trial in complete], s=130, cmap="viridis")
    axis.scatter(*places([t for t in study["trials"] if t["value"] is None]), marker="x", color="grey")
    axis.scatter(
        *places([t for t in complete if t["number"] == study["best"]]), s=330, facecolor="none", edgecolor=COLOURS[1]
    )
    figure.colorbar(dots, ax=axis, label=study["objective"])
    axis.set(xlabel=x_key or "Trial", ylabel=y_key, title="Space")
    axis.margins(0.12)


def _picture(name: str, study: dict[str, Any]) -> Picture:
    figure, (space, history, importance) = panels(3, 11, 3.3)
    _draw_space(figure, space, study)
    complete = [trial for trial in study["trials"] if trial["value"] is not None]
    numbers, values = [trial["number"] for trial in complete], [trial["value"] for trial in complete]
    history.scatter(numbers, values)
    leading = list(accumulate(values, max if study["maximise"] else min))
    history.step([*numbers, study["trials"][-1]["number"]], [*leading, leading[-1]], where="post", color=COLOURS[1])
    history.set(xlabel="Trial", ylabel=study["objective"], title="History")
    history.xaxis.get_major_locator().set_params(integer=True)
    importance.barh(list(study["importances"]), list(study["importances"].values()), height=0.5)
    importance.set(xlim=(0, 1), title="Importance" if study["importances"] else "Importance: too few complete trials")
    return Picture(
        f"sweep-{slug(name)}", "Crosses are trials that were pruned or failed. The ring marks the winner.", figure
    )


def sweep_section(name: str, study: dict[str, Any], folder: Path) -> Section:
    keys, trials = study["keys"], study["trials"]
    rows = [[t["number"], t["state"], *(t["point"][key] for key in keys), t["updates"], t["value"]] for t in trials]
    write_csv(folder / "sweeps" / name / "trials.csv", ["trial", "state", *keys, "updates", "value"], rows)
    shown = [[*row[:-1], Cell(fixed(row[-1], 2) or "–", bold=row[0] == study["best"])] for row in rows]
    caption = (
        f"Trial 0 has the settings that the system had when the study began. {len(trials)} trials spent "
        f"{sum(trial['updates'] for trial in trials):,} updates. The winner's dev score is a little optimistic."
    )
    table = Table(
        f"sweep-{slug(name)}", caption, ["Trial", "State", *keys, "Updates", study["objective"]], shown, labels=2
    )
    return Section(f"Sweep {name}", [table, _picture(name, study)])
