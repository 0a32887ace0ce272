"""`tstbt status`: what is done, running and stale, and why."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tstbt.files import read_json
from tstbt.nmt.model_folder import CURVE
from tstbt.pipeline import layout
from tstbt.pipeline.dvc_access import dvc_status
from tstbt.pipeline.plan import DVC_FILE, Plan, spec_text
from tstbt.pipeline.scheduler import dependencies
from tstbt.pipeline.scratch import Scratch, scratches
from tstbt.pipeline.stages import Stage


class State(NamedTuple):
    word: str
    why: str = ""


def _differences(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            # Only the plan stage looks for weights, so these two cannot be compared here.
            if name not in ("attempt", "digest"):
                yield from _differences(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif old != new:
        is_plain = not isinstance(old, dict | list) and not isinstance(new, dict | list)
        yield f"{key}: {old} → {new}" if is_plain else f"{key} changed"


def _spec_changes(stage: Stage) -> list[str]:
    if not layout.spec_file(stage.name).exists():
        return []
    old, new = read_json(layout.spec_file(stage.name)), json.loads(spec_text(stage))
    return ["code changed"] * (old["code"] != new["code"]) + list(_differences(old["spec"], new["spec"]))


def _dvc_reasons(reasons: list[Any]) -> Iterator[str]:
    for changes in (changes for reason in reasons if isinstance(reason, dict) for changes in reason.values()):
        for path, how in changes.items():
            yield "its settings or code changed" if Path(path).parent.name == "specs" else f"{path} {how}"


def _progress(scratch: Scratch) -> str:
    if (scratch.work / CURVE).exists():
        last = read_json(scratch.work / CURVE)[-1]
        return f"update {last['update']:,}, dev perplexity {last['dev_perplexity']:.2f}"
    shards = len(list(scratch.work.glob("shard-*.json")))
    return f"{shards} shards done" if shards else ""


def states(plan: Plan) -> dict[str, State]:
    stale, needs = dvc_status() if DVC_FILE.exists() else {}, dependencies(plan)
    found: dict[str, State] = {}
    for name, stage in plan.stages.by_name.items():
        if stage.out is None:
            continue
        attempts = [one for one in scratches(layout.scratch_root() / name) if not one.record.exists()]
        reasons = _spec_changes(stage) or list(dict.fromkeys(_dvc_reasons(stale.get(name, []))))
        awaited = sorted(parent for parent in needs[name] if found[parent].word != "done")
        if busy := [one for one in attempts if one.is_busy()]:
            found[name] = State("running", _progress(busy[0]))
        elif not stage.out.exists():
            begun = _progress(attempts[0]) if attempts else ""
            found[name] = State("to do", begun and f"interrupted at {begun}")
        elif reasons:
            found[name] = State("stale", "; ".join(reasons[:3]))
        else:
            found[name] = State("waiting", f"on {', '.join(awaited[:3])}") if awaited else State("done")
    return found
