"""The report stage: gather what the other stages wrote, and hand it to `reporting`."""

from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from tstbt.config.specs import ReportSpec, Workspace
from tstbt.corpus.held_out import load_sets
from tstbt.evaluation.analysis import Analysis
from tstbt.evaluation.results import Output, Results, System
from tstbt.evaluation.scoring import Scored
from tstbt.evaluation.weights import why_missing
from tstbt.files import read_json, stored_lines, write_json
from tstbt.nmt.model_folder import CURVE, SUMMARY
from tstbt.reporting import history, report
from tstbt.reporting.document import Section
from tstbt.reporting.paper import beside_the_paper
from tstbt.reporting.score_tables import label
from tstbt.reporting.style import ratings_table, style_section
from tstbt.reporting.sweeps import sweep_section
from tstbt.sweep.points import best_trial


def _load_results(spec: ReportSpec) -> Results:
    tests = load_sets(spec.tests)
    runs = [(name, run) for name, row in spec.rows.items() for run in row.runs]
    outputs = [
        Output(
            name,
            run.seed,
            {test: list(stored_lines(run.outputs / f"{test}.txt")) for test in tests},
            read_json(run.outputs / "counts.json"),
        )
        for name, run in runs
    ]
    missing = {metric: why for metric, folder in spec.scores.items() if (why := why_missing(folder))}
    scored = {}
    for metric, folder in spec.scores.items():
        if metric not in missing:
            index = read_json(folder / "index.json")
            rows = [index["outputs"].index(str(run.outputs)) for _, run in runs]
            scored[metric] = {
                name: Scored(np.load(folder / f"{name}.npy")[rows], index["signatures"][name]) for name in tests
            }
    systems = [System(name, row.bt, row.tst, row.ft, row.twin) for name, row in spec.rows.items()]
    plain = [name for name, row in spec.rows.items() if not (row.bt or row.ft or row.outside)]
    baseline = "bitext" if "bitext" in spec.rows else next(iter(plain or spec.rows))
    return Results(systems, baseline, outputs, tests, list(spec.scores), scored, missing, spec.out_of_domain)


def _provenance(spec: ReportSpec, records: dict[str, Any]) -> dict[str, Any]:
    """DVC has recorded every stage that the report depends on, so dvc.lock holds their hashes."""
    locked = YAML(typ="safe").load(Path("dvc.lock"))["stages"]
    outs = {out["path"]: (name, out["md5"]) for name in records for out in locked[name]["outs"]}
    models = {}
    for name, training in spec.models.items():
        stage, digest = outs[spec.model_folders[name].as_posix()]
        folders = [
            path for part in training.parts for path in (part.source.folder, part.target.folder, part.rows) if path
        ]
        data = {path.as_posix(): outs[path.as_posix()][1] for path in folders}
        models[name] = {"model": digest, "commit": records[stage]["commit"], "key": records[stage]["key"], "data": data}
    runs = []
    for name, row in spec.rows.items():
        for run in row.runs:
            stage, digest = outs[run.outputs.as_posix()]
            outside = {"model": None, "commit": records[stage]["commit"], "key": records[stage]["key"], "data": {}}
            made = models[run.model.name] if run.model else outside
            runs.append({"system": name, "seed": run.seed, "outputs": digest} | made)
    scores = {metric: outs[folder.as_posix()][1] for metric, folder in spec.scores.items() if not why_missing(folder)}
    return {"tests": outs[spec.tests.as_posix()][1], "scores": scores, "runs": runs, "models": models}


def unequal_tuning(spec: ReportSpec, trials: dict[str, int]) -> list[str]:
    """`trials` is the number of sweep trials spent on each system."""
    warnings = []
    for name, row in spec.rows.items():
        if row.twin:
            other = spec.rows[row.twin].settings
            faults = [
                f"{key} is {value} and {other[key]}" for key, value in row.settings.items() if value != other[key]
            ]
            if trials.get(name, 0) != trials.get(row.twin, 0):
                faults.append(f"they had {trials.get(name, 0)} and {trials.get(row.twin, 0)} sweep trials")
            if faults:
                warnings.append(f"Warning: {name} and {row.twin} were tuned unequally: {'; '.join(faults)}.")
    return warnings


def _scale(spec: ReportSpec, results: Results, counts: history.Counts, provenance: dict[str, Any]) -> str:
    corpora = [
        f"{name} {by['kept']:,}" for name, by in counts.items() if "read" in by and name.startswith(("bitext", "mono"))
    ]
    tests = [f"{name} {len(test.segments):,}" for name, test in results.tests.items()]
    shapes = {
        f"{one.training.layers}+{one.training.layers} layers, {one.training.width} wide" for one in spec.models.values()
    }
    facts = {"Lines": ", ".join([*corpora, *tests]), "Models": "; ".join(sorted(shapes))}
    facts["Systems"] = f"{len(results.systems)}, in {len(results.outputs)} runs"
    facts["Commit of the runs"] = ", ".join(dict.fromkeys(run["commit"] for run in provenance["runs"]))
    hashes = {"test sets": provenance["tests"]} | {
        f"{label(name)} scores": one for name, one in provenance["scores"].items()
    }
    facts["DVC hashes"] = ", ".join(f"{name} {digest[:8]}" for name, digest in hashes.items())
    return " ".join(f"{title}: {text}." for title, text in facts.items() if text)


def write_report(spec: ReportSpec, space: Workspace) -> None:
    analysis = Analysis(_load_results(spec), spec.statistics)
    pair = f"{spec.languages.source}-{spec.languages.target}"
    sections = [beside_the_paper(analysis, spec.paper_tables, pair)] if spec.paper_tables else []
    if spec.style:
        users = {row.restyler: name for name, row in reversed(spec.rows.items()) if row.restyler}
        sections.append(style_section(read_json(spec.style / "style.json"), analysis, users))
    rated = [ratings_table(name, read_json(folder / "ratings.json")) for name, folder in spec.ratings.items()]
    sections.append(Section("Human ratings", list(rated)))
    trials: dict[str, int] = {}
    for sweep in spec.sweeps:
        study = read_json(sweep.folder / "study.json")
        winner = best_trial(study)["point"]
        # A sweep favours a system only once the system runs with the winner's settings.
        if all(spec.rows[sweep.system].settings[key] == value for key, value in winner.items()):
            trials[sweep.system] = trials.get(sweep.system, 0) + len(study["trials"])
        sections.append(sweep_section(sweep.folder.name, study, space.out))

    systems = {run.model.name: name for name, row in spec.rows.items() for run in row.runs if run.model}
    trained = [
        history.Trained(name, systems.get(name), read_json(folder / SUMMARY), read_json(folder / CURVE))
        for name, folder in spec.model_folders.items()
    ]
    counts = {
        part or name: by
        for name, folder in spec.corpora.items()
        for part, by in read_json(folder / "counts.json").items()
    }
    records = {name: read_json(path) for name, path in spec.records.items()}
    provenance = _provenance(spec, records)
    write_json(space.out / "provenance.json", provenance)
    sections += [
        history.data_section(counts),
        history.training_section(trained, space.out),
        history.time_section(records, space.out),
        history.provenance_section(provenance["runs"]),
    ]
    title = f"{spec.name} ({spec.languages.source} → {spec.languages.target})"
    warnings, scale = unequal_tuning(spec, trials), _scale(spec, analysis.results, counts, provenance)
    report.write_report(analysis, space.out, title, spec.note, spec.generated, sections, warnings, scale)
