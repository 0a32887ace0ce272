"""The style analysis and the human ratings."""

from typing import Any

from tstbt.evaluation.analysis import Analysis, Column
from tstbt.evaluation.weights import REMEDY
from tstbt.reporting.document import Block, Picture, Section, Table, fixed
from tstbt.reporting.drawing import COLOURS, panels
from tstbt.reporting.score_tables import label
from tstbt.reporting.writing import slug


def _tide(style: dict[str, Any]) -> Picture:
    figure, (axis,) = panels(1, 7.5, 3.6)
    colours = dict(zip(style["classifiers"], COLOURS, strict=False))
    for dashes, (start, shares) in zip(("-", "--"), style["tide"].items(), strict=False):
        axis.plot(shares, color="grey", linestyle=dashes, linewidth=1, label=f"starting from {start}")
        for language, colour in colours.items():
            rounds = range(int(language != start), len(shares), 2)
            axis.scatter(rounds, [shares[number] for number in rounds], color=colour, zorder=3)
    for language, colour in colours.items():
        axis.scatter([], [], color=colour, label=f"text in {language}")
        if language in style["human"]:
            axis.axhline(style["human"][language], linestyle=":", color=colour, label=f"{language} human translation")
    for colour, (name, row) in zip(COLOURS[2:] * 9, list(style["transfer"]["test"].items())[1:], strict=False):
        axis.axhline(row["nature"], color=colour, linewidth=1, label=f"BT after {name}")
    axis.set(xlabel="Rounds of translation", ylabel="Classified as Nature (%)", ylim=(0, 100))
    figure.legend(loc="outside right center")
    caption = "The style tide. The language changes with each round, and each has its own classifier."
    return Picture("style-tide", caption, figure)


def _transfer_table(style: dict[str, Any], data: str, analysis: Analysis, users: dict[str, str]) -> Table:
    lead = analysis.results.lead_metric or ""
    column = Column(analysis.headline, "original", lead)
    column = column if column in analysis.columns else column._replace(split="all")
    twins = dict(analysis.results.twins)
    rows = []
    for name, row in style["transfer"][data].items():
        system = users.get(name, "")
        gain = analysis.comparisons[column][system, twins[system]].delta if system in twins and lead else None
        shares = [fixed(row.get(key)) for key in ("nature", "rewritten", "refused")]
        rows.append([name, *shares, *(fixed(value, 2) for value in row["meaning"].values()), fixed(gain, 2, "+")])
    meanings = next(iter(style["transfer"][data].values()))["meaning"]
    header = ["Source text", "Nature %", "Rewritten %", "Refused %", *map(label, meanings), "Final gain"]
    caption = (
        f"Back-translations of {style['transfer_data'][data]}, before and after each TST model. Meaning kept is "
        f"{' and '.join(map(label, meanings))} against the human source. Final gain: the first system that uses the "
        f"model, less its twin ({label(lead) if lead else 'no metric'}, {column.split}, {analysis.headline})."
    )
    for name, row in style["transfer"][data].items():
        if "guard" in row:
            caption += f" {name} keeps a rewrite at chrF {row['guard']:g} or more to its input, chosen on dev."
            caption += " Its loss here is therefore within the limit by construction." * (data == "dev")
    return Table(f"transfer-{data}", caption, header, rows)


def style_section(style: dict[str, Any], analysis: Analysis, users: dict[str, str]) -> Section:
    """`users` names, for each TST model, the system whose gain stands beside it."""
    blocks: list[Block] = []
    if style["skipped"]:
        blocks.append(
            f"The classifier, Nature shares and style tide were skipped, because {style['skipped']}. {REMEDY}"
        )
    else:
        rows = [
            [language, one["encoder"], one["examples"], one["held_out"], fixed(one["accuracy"])]
            for language, one in style["classifiers"].items()
        ]
        header = ["Language", "Encoder", "Trained on", "Held out", "Accuracy %"]
        caption = (
            "The Nature/MT classifiers. Both classes are equally large, so chance is 50%. Shares are model-labelled. "
            "The classes come from different texts, so a classifier may tell topic or speaker apart in place of style."
        )
        blocks += [Table("classifiers", caption, header, rows, labels=2), _tide(style)]
    return Section("Style", blocks + [_transfer_table(style, data, analysis, users) for data in style["transfer"]])


def ratings_table(name: str, ratings: dict[str, Any]) -> Table:
    agreement = ", ".join(f"{key} {fixed(value, 2) or 'undefined'}" for key, value in ratings["agreement"].items())
    caption = (
        f"{name}: {ratings['title']}. {ratings['raters']} raters; {ratings['unrated']:,} cells left blank. "
        f"Agreement (Krippendorff's alpha): {agreement}."
    )
    columns = list(next(iter(ratings["rows"].values())))
    rows = [
        [row, *(fixed(v, 2) if isinstance(v, float) else v for v in by.values())] for row, by in ratings["rows"].items()
    ]
    return Table(f"ratings-{slug(name)}", caption, ["", *columns], rows)
