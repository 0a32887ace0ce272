"""Rating sheets from an experiment's outputs."""

import random
from pathlib import Path

from tstbt.config.base import unknown_name
from tstbt.config.specs import ReportSpec
from tstbt.corpus.held_out import load_sets
from tstbt.errors import RunError, SettingsError
from tstbt.files import read_json, stored_lines
from tstbt.pipeline.plan import Plan
from tstbt.style import sheets
from tstbt.style.texts import BACK_TRANSLATION


def _built(folder: Path) -> Path:
    if not folder.exists():
        raise RunError(f"{folder} has not been built. Run `dvc repro` first.")
    return folder


def export_adequacy(plan: Plan, systems: list[str], size: int, raters: int, rng: random.Random, out: Path) -> None:
    spec = plan.stages.by_name["report"].spec
    assert isinstance(spec, ReportSpec)
    for name in set(systems) - set(spec.rows):
        raise SettingsError(unknown_name("system", name, list(spec.rows)))
    tests = {name: test for name, test in load_sets(_built(spec.tests)).items() if name not in spec.out_of_domain}
    outputs = {
        system: {name: list(stored_lines(_built(spec.rows[system].runs[0].outputs) / f"{name}.txt")) for name in tests}
        for system in systems
    }
    sheets.write_sheets(out, "adequacy", sheets.adequacy_rows(tests, outputs, size, rng), raters, rng, systems=systems)


def export_preference(plan: Plan, model: str, size: int, raters: int, rng: random.Random, out: Path) -> None:
    stage = plan.stages.by_name.get("style-texts")
    if stage is None or stage.out is None:
        raise SettingsError("These sheets use the texts of the style analysis. Add `style: {}` to params.yaml.")
    probe = read_json(_built(stage.out) / "texts.json")["transfer"]["test"]
    lines = {name: variant["lines"] for name, variant in probe["variants"].items()}
    plain = lines.pop(BACK_TRANSLATION)
    if model not in lines:
        raise SettingsError(unknown_name("TST model", model, list(lines)))
    groups = sheets.preference_rows(probe["human"], plain, lines[model], size, rng)
    sheets.write_sheets(out, "preference", groups, raters, rng, model=model)
