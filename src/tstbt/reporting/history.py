"""How the systems came to be: data, training, time and hashes."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tstbt.config.specs import BT_LABEL, FT_LABEL
from tstbt.reporting.document import Picture, Section, Table, fixed
from tstbt.reporting.drawing import panels
from tstbt.reporting.writing import write_csv

Counts = dict[str, dict[str, int]]


@dataclass(frozen=True)
class Trained:
    name: str
    # None for a helper model.
    system: str | None
    summary: dict[str, Any]
    curve: list[dict[str, float]]


def _count_table(name: str, caption: str, counts: Counts) -> Table:
    reasons = dict.fromkeys(
        key for by in sorted(counts.values(), key=len, reverse=True) for key in by if key not in ("read", "kept")
    )
    keys = [key for key in ("read", *reasons, "kept") if any(key in by for by in counts.values())]
    rows = [[corpus, *(by.get(key) for key in keys)] for corpus, by in counts.items()]
    return Table(name, caption, ["Corpus", *(key.replace("_", " ").capitalize() for key in keys)], rows)


def data_section(counts: Counts) -> Section:
    read = {name: by for name, by in counts.items() if "read" in by}
    made = {name: by for name, by in counts.items() if "read" not in by}
    tables = [
        _count_table("funnel", "Lines read, dropped by each filter in turn, and kept.", read),
        _count_table("synthetic", "Machine-made text. A refused rewrite leaves its line as it was.", made),
    ]
    return Section("Data", [table for table in tables if table.rows])


def _curves(models: list[Trained]) -> Picture:
    groups = {
        "Systems (first seed)": list({m.system: m for m in reversed(models) if m.system}.values())[::-1],
        "Helper models, each on its own dev set": [model for model in models if not model.system],
    }
    groups = {title: members for title, members in groups.items() if members}
    figure, axes = panels(len(groups), 5.2 * len(groups), 4)
    for axis, (title, members) in zip(axes, groups.items(), strict=True):
        for model in members:
            points = [(point["update"], point["dev_perplexity"]) for point in model.curve]
            axis.plot(*zip(*points, strict=True), label=model.system or model.name, marker=".", ms=3, linewidth=1)
        best = [min(point["dev_perplexity"] for point in model.curve) for model in members]
        axis.set(title=title, xlabel="Update", ylabel="Dev perplexity", ylim=(0.9 * min(best), 1.8 * max(best)))
        axis.legend(fontsize="x-small", ncols=2)
    return Picture("curves", "Learning curves. curves.csv also has the earliest points.", figure)


def training_section(models: list[Trained], folder: Path) -> Section:
    points = [(m.name, point, math.log(point["dev_perplexity"])) for m in models for point in m.curve]
    columns = ["update", "train_loss", "dev_perplexity"]
    write_csv(
        folder / "curves.csv",
        ["model", *columns, "dev_log_perplexity"],
        ([name, *(point[key] for key in columns), logarithm] for name, point, logarithm in points),
    )
    rows = []
    for model in models:
        summary, parts = model.summary, model.summary["parts"]
        first = next(iter(parts.values()))
        rows.append(
            [
                model.name,
                first["pairs"],
                first["copies"],
                *(parts.get(kind, {}).get("pairs") for kind in (BT_LABEL, FT_LABEL)),
                fixed(summary["effective_ratio"], 2) if model.system else None,
                summary["cut"],
                f"{summary['updates']:,}" + " (limit)" * summary["stopped_by_limit"],
                fixed(summary["dev_perplexity"], 2),
            ]
        )
    header = ["Model", "Pairs", "Copies", "BT pairs", "FT pairs", "Effective ratio", "Cut", "Updates", "Dev perplexity"]
    caption = (
        "Pairs is the bitext, or a helper's own data. The effective ratio is synthetic pairs for each bitext pair, "
        "after upsampling. (limit): max_updates ended the training."
    )
    return Section("Training", [Table("training", caption, header, rows), _curves(models)] if models else [])


def time_section(records: dict[str, dict[str, Any]], folder: Path) -> Section:
    columns = ["seconds", "cores", "commit"]
    write_csv(
        folder / "times.csv", ["stage", *columns], ([name, *map(one.get, columns)] for name, one in records.items())
    )
    kinds: dict[str, list[float]] = {}
    for name, record in records.items():
        kinds.setdefault(name.partition("-")[0], []).append(record["seconds"])
    total = sum(map(sum, kinds.values())) or 1
    rows = [
        [kind, len(times), fixed(sum(times) / 60), f"{sum(times) / total:.0%}"]
        for kind, times in sorted(kinds.items(), key=lambda item: -sum(item[1]))
    ]
    caption = "Wall time by kind of stage, on a machine that may have had other work. times.csv lists each stage."
    return Section("Compute time", [Table("time", caption, ["Stage", "Count", "Minutes", "Share"], rows)])


def provenance_section(runs: list[dict[str, Any]]) -> Section:
    rows = [
        [
            run["system"],
            None if run["seed"] is None else str(run["seed"]),
            run["commit"],
            (run["model"] or "–")[:8],
            run["outputs"][:8],
            ", ".join(f"{Path(path).name} {digest[:8]}" for path, digest in run["data"].items()),
        ]
        for run in runs
    ]
    caption = "The first digits of the hashes in dvc.lock; provenance.json has them whole."
    header = ["System", "Seed", "Commit", "Model", "Outputs", "Training data"]
    return Section("Provenance", [Table("provenance", caption, header, rows, labels=len(header))])
