"""LaTeX tables. They need booktabs and graphicx."""

import re
import textwrap

from tstbt.reporting.document import Block, Cell, Document, Picture, Table

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"–": "--", "±": r"$\pm$", "†": r"\dag{}", "→": r"$\rightarrow$"}
)
# pdflatex stops at a character that its default fonts lack, so such a one is shown by its number.
_BEYOND_PDFLATEX = re.compile("[^ -~À-ÏÑ-Ýß-ïñ-ýÿĂăĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŰűŹ-žȘ-ț‘’“”—]")
_ROWS_PER_PAGE = 40


def escape(text: str) -> str:
    return _BEYOND_PDFLATEX.sub(
        lambda match: f"{{[}}U+{ord(match[0]):04X}{{]}}", " ".join(text.split()).translate(_ESCAPES)
    )


def comment(text: str) -> str:
    return "".join(f"% {line}\n" for line in textwrap.wrap(text, 118, break_on_hyphens=False))


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{escape(cell.text)}}}" if cell.bold else escape(cell.text)
    marks = rf"\rlap{{\textsuperscript{{{escape(cell.marks)}}}}}" if cell.marks else ""
    return r"\quad " * cell.indent + text + marks


def _head(block: Table) -> list[str]:
    lines, rules, first = [], [], 1
    for title, span in block.groups:
        rules += [rf"\cmidrule(lr){{{first}-{first + span - 1}}}"] * bool(title)
        first += span
    if block.groups:
        titles = (rf"\multicolumn{{{span}}}{{c}}{{{escape(title)}}}" for title, span in block.groups)
        lines += [" & ".join(titles) + r" \\", "".join(rules)]
    return [*lines, " & ".join(map(escape, block.header)) + r" \\"]


def table(block: Table, prefix: str = "") -> str:
    """One float for each page's worth of rows, shrunk to the text width if it is wider."""
    rows = [" & ".join(map(_cell, row)) + r" \\" for row in block.cells]
    alignment = "l" * block.labels + "r" * (len(block.header) - block.labels)
    lines = []
    for start in range(0, len(rows), _ROWS_PER_PAGE):
        lines += [
            r"\begin{table*}[tp]",
            r"\centering\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            *_head(block),
            r"\midrule",
            *rows[start : start + _ROWS_PER_PAGE],
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{escape(prefix + block.caption)}}}" + rf"\label{{tab:{block.name}}}" * (start == 0),
            r"\end{table*}",
        ]
    return "\n".join(lines) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Table):
        return rf"\input{{tables/{block.name}}}"
    if isinstance(block, Picture):
        picture = rf"\includegraphics[width=\linewidth,height=9cm,keepaspectratio]{{figures/{block.name}.pdf}}"
        return rf"\begin{{center}}{picture}\par {escape(block.caption)}\end{{center}}"
    return f"{escape(block)}\n"


def render(document: Document) -> str:
    """A document that compiles on its own and holds every table and figure."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        # The tables float in a paper, but here each stays under its heading.
        r"\makeatletter",
        r"\renewenvironment{table*}[1][]{\par\noindent\minipage{\linewidth}\def\@captype{table}}{\endminipage\par\bigskip}",
        r"\makeatother",
        r"\begin{document}",
        rf"\section*{{{escape(document.title)}}}",
        *(f"{escape(note)}\n" for note in document.notes),
    ]
    for section in document.sections:
        lines += [rf"\subsection*{{{escape(section.title)}}}", *map(_block, section.blocks)]
    return "\n".join([*lines, r"\end{document}", ""])
