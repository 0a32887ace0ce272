"""The paper's three claims, judged from the scores alone."""

from dataclasses import dataclass
from typing import Literal

from tstbt.evaluation.analysis import Analysis, Column
from tstbt.evaluation.resampling import combine
from tstbt.evaluation.significance import Estimate

Outcome = Literal["supported", "contradicted", "inconclusive"]
CLAIMS = ("BT helps the reverse half more", "TST helps the original half", "TST does not hurt the reverse half")


@dataclass(frozen=True)
class Verdict:
    claim: str
    outcome: Outcome
    evidence: str


def _judge(claim: str, what: str, estimate: Estimate, alpha: float, floor: float = 0) -> Verdict:
    low, high = estimate.interval(alpha)
    outcome: Outcome = "contradicted" if high < 0 else "supported" if low > floor else "inconclusive"
    return Verdict(claim, outcome, f"{what}: {estimate.value:+.2f} [{low:+.2f}, {high:+.2f}]")


def judge(analysis: Analysis, metric: str) -> list[Verdict]:
    results = analysis.results
    alpha = analysis.settings.alpha / len(CLAIMS)
    original, reverse = (
        analysis.columns.get(Column(analysis.headline, half, metric)) for half in ("original", "reverse")
    )
    by_name = {system.name: system for system in results.systems}
    baseline = [results.baseline]
    plain = [system.name for system in results.systems if system.bt and not system.tst and not system.ft]
    # The claims are about the cascaded method. Other kinds of TST stand in only where it was not run.
    cascaded = [pair for pair in results.twins if by_name[pair[0]].tst == "cascade"]
    twins, kind = (cascaded, "cascaded pairs") if cascaded else (results.twins, "pairs")
    restyled, unstyled = [one for one, _ in twins], [other for _, other in twins]

    verdicts = []
    if not plain or by_name[results.baseline].bt:
        verdicts.append(Verdict(CLAIMS[0], "inconclusive", "needs a BT system and a baseline without BT"))
    elif original is None or reverse is None:
        verdicts.append(Verdict(CLAIMS[0], "inconclusive", "needs both halves"))
    else:
        gap = analysis.estimate(combine([reverse, original], [1, -1]), plain, baseline)
        more = _judge(CLAIMS[0], "reverse gain less original gain", gap, alpha)
        what = f"mean reverse gain of {len(plain)} BT systems" if len(plain) > 1 else f"reverse gain of {plain[0]}"
        helps = _judge(CLAIMS[0], what, analysis.estimate(reverse, plain, baseline), alpha)
        # Hurting the reverse half less is not helping it more: the weaker of the two findings decides.
        outcomes = {more.outcome, helps.outcome}
        outcome: Outcome = "contradicted" if "contradicted" in outcomes else min(outcomes)
        verdicts.append(Verdict(CLAIMS[0], outcome, f"{helps.evidence}; {more.evidence}"))
    for claim, scores, half, floor in (
        (CLAIMS[1], original, "original", 0),
        (CLAIMS[2], reverse, "reverse", -analysis.settings.harm_margin),
    ):
        if not twins:
            verdicts.append(Verdict(claim, "inconclusive", "needs a TST system and its twin"))
        elif scores is None:
            verdicts.append(Verdict(claim, "inconclusive", f"needs the {half} half"))
        else:
            what = f"mean gain of {len(twins)} {kind}" if len(twins) > 1 else f"{restyled[0]} less {unstyled[0]}"
            verdict = _judge(claim, what, analysis.estimate(scores, restyled, unstyled), alpha, floor)
            each = [analysis.comparisons[Column(analysis.headline, half, metric)][pair] for pair in twins]
            up, down = (sum(one.significant and sign * one.delta > 0 for one in each) for sign in (1, -1))
            # A good mean must not hide a pair that TST clearly harms.
            outcome = "inconclusive" if down and verdict.outcome == "supported" else verdict.outcome
            tally = f"; each alone: {up} up, {down} down, {len(each) - up - down} unclear" * (len(each) > 1)
            verdicts.append(Verdict(claim, outcome, verdict.evidence + tally))
    return verdicts
