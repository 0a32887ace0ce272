"""TMX and WMT XML."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse

from tstbt.config.data import File, Languages
from tstbt.corpus.segment import Faults, Segment, is_language
from tstbt.corpus.streams import open_bytes
from tstbt.corpus.text import tidy
from tstbt.errors import DataError

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the formatting codes of the original file, not text.
_TMX_CODES = {"bpt", "ept", "it", "ph", "ut"}


def _elements(file: File, tag: str) -> Iterator[Element]:
    with open_bytes(file) as (_, stream):
        parents: list[Element] = []
        try:
            for event, element in iterparse(stream, ("start", "end")):
                if event == "start":
                    element.tag = element.tag.rpartition("}")[2]
                    parents.append(element)
                    continue
                parents.pop()
                if element.tag == tag:
                    yield element
                    if parents:
                        parents[-1].remove(element)
        except (ParseError, ValueError, LookupError) as error:
            raise DataError(f"{file} is not well-formed XML: {error}.") from None


def _tmx_text(element: Element) -> str:
    inner = (("" if child.tag in _TMX_CODES else _tmx_text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def read_tmx(file: File, languages: Languages, faults: Faults) -> Iterator[Segment]:
    for number, unit in enumerate(_elements(file, "tu"), 1):
        texts = {
            variant.get(_XML_LANG) or variant.get("lang", ""): tidy(_tmx_text(segment))
            for variant in unit.iter("tuv")
            for segment in variant.iter("seg")
        }
        source, target = (
            next((text for code, text in texts.items() if is_language(code, wanted)), None)
            for wanted in (languages.source, languages.target)
        )
        if source is None or target is None:
            faults.add(f"{file}, unit {number}: has {', '.join(texts)}, not {languages.source} and {languages.target}")
        else:
            yield Segment(source, (target,))


def _segments(element: Element, file: File, document: str) -> dict[str, str]:
    found = [(segment.get("id", ""), tidy("".join(segment.itertext()))) for segment in element.iter("seg")]
    if len(dict(found)) < len(found):
        raise DataError(f"{file}: the segments of document '{document}' have repeated or missing ids.")
    return dict(found)


def read_wmt_part(file: File, part: str) -> list[dict[tuple[str, str], Segment]]:
    """Each `src`, `ref` or `hyp` of a file that holds one side, in the shape that `read_sgm` gives."""
    versions: list[dict[tuple[str, str], Segment]] = []
    for document in _elements(file, "doc"):
        name, origin = document.get("id", ""), document.get("origlang", "")
        for number, element in enumerate(document.iter(part)):
            versions += [{}] * (number == len(versions))
            for key, text in _segments(element, file, name).items():
                versions[number][name, key] = Segment(text, (), origin, name, key)
    if not versions:
        raise DataError(f"{file} holds no <{part}>.")
    return versions


def read_wmt_xml(file: File, languages: Languages, gaps: Faults) -> Iterator[tuple[Segment, dict[str, str]]]:
    """Each segment that has a reference, with the outputs of the systems in the file.

    A file of the opposite direction is turned round: its first reference becomes the source.
    """
    documents = 0
    for document in _elements(file, "doc"):
        name, origin, source = document.get("id", ""), document.get("origlang", ""), document.find("src")
        if source is None:
            gaps.add(f"{file}: document '{name}' has no source, and is left out")
            continue
        documents += 1
        opposite = is_language(source.get("lang", ""), languages.target)
        if not opposite and not is_language(source.get("lang", languages.source), languages.source):
            raise DataError(f"{file}: document '{name}' is in {source.get('lang')}, not {languages.source}.")
        wanted = languages.source if opposite else languages.target
        references = [
            _segments(ref, file, name) for ref in document.iter("ref") if is_language(ref.get("lang", wanted), wanted)
        ]
        systems = {hyp.get("system", ""): _segments(hyp, file, name) for hyp in document.iter("hyp") if not opposite}
        missing = 0
        for number, text in _segments(source, file, name).items():
            targets = tuple(reference[number] for reference in references if reference.get(number))
            if not targets:
                missing += 1
            elif opposite:
                yield Segment(targets[0], (text,), origin, name, number), {}
            else:
                outputs = {system: texts[number] for system, texts in systems.items() if number in texts}
                yield Segment(text, targets, origin, name, number), outputs
        if missing:
            gaps.add(f"{file}: document '{name}' has no {wanted} reference for {missing} segments, which are left out")
    if not documents:
        raise DataError(f"{file} is not WMT XML: it has no <doc> with a <src>. Give SGM as `source` and `target`.")
