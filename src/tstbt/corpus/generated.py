"""Made-up English and German for the demo.

A sentence has one meaning and, in each language, two styles. The native style has its own words and word order;
the literal style follows the other language. An original is native and its translation mostly literal, so the
text has true original and reverse halves. Words are drawn with a long tail, so a small bitext leaves gaps.
"""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tstbt.config.data import Generated, Languages
from tstbt.config.specs import SideName
from tstbt.errors import SettingsError
from tstbt.files import write_lines

T = TypeVar("T")
# How often a writer, and a translator, makes the native choice.
NATIVE_IN_ORIGINAL, NATIVE_IN_TRANSLATION = 0.9, 0.25


@dataclass(frozen=True)
class Word:
    """Written `native/literal` in each language, or once if the styles agree."""

    english: str
    german: str
    gender: str = ""


def _words(table: str) -> list[Word]:
    return [Word(*entry.strip().split(":")) for entry in table.split(",")]


_PEOPLE = _words("""
    man:Mann:m, woman:Frau:f, kid/child:Kind:n, teacher:Lehrerin:f, doctor/physician:Arzt/Doktor:m, girl:Mädchen:n,
    baker:Bäcker:m, mum/mother:Mutter:f, dad/father:Vater:m, cook:Köchin:f, driver:Fahrer:m, nurse:Pflegerin:f,
    boss/chief:Chef/Boss:m, painter:Malerin:f, sister:Schwester:f, brother:Bruder:m, singer:Sängerin:f,
    gardener:Gärtner:m, aunt:Tante:f, uncle:Onkel:m, lawyer/advocate:Anwältin:f, waiter:Kellner:m, guest:Gast:m,
    grandma/grandmother:Oma/Großmutter:f, tailor:Schneider:m, judge:Richterin:f, fisherman/fisher:Fischer:m,
    dancer:Tänzerin:f, hunter:Jäger:m, daughter:Tochter:f, king:König:m, shopkeeper/merchant:Händlerin:f""")
_THINGS = _words("""
    car/automobile:Auto:n, book:Buch:n, table:Tisch:m, bag:Tasche:f, bike/bicycle:Rad/Fahrrad:n, key:Schlüssel:m,
    lamp:Lampe:f, phone/telephone:Handy/Telefon:n, letter:Brief:m, bottle:Flasche:f, picture/image:Bild:n,
    chair:Stuhl:m, watch/clock:Uhr:f, coat:Mantel:m, laptop/computer:Rechner/Computer:m, cup:Tasse:f, boat:Boot:n,
    suitcase:Koffer:m, map/card:Karte:f, knife:Messer:n, basket:Korb:m, guitar:Gitarre:f, shirt:Hemd:n,
    mirror:Spiegel:m, blanket/cover:Decke:f, tent:Zelt:n, rug/carpet:Teppich:m, candle:Kerze:f,
    pillow/cushion:Kissen:n, ladder:Leiter:f, bucket:Eimer:m, ticket:Fahrkarte/Ticket:f/n, drum:Trommel:f,
    rope:Seil:n, plate:Teller:m, necklace/chain:Kette:f, parcel/packet:Paket:n, helmet:Helm:m, brush:Bürste:f,
    towel:Handtuch:n, spoon:Löffel:m, fridge/refrigerator:Kühlschrank:m, vase:Vase:f, piano:Klavier/Piano:n,
    scarf:Schal:m, kettle:Kessel:m""")
_QUALITIES = _words("""
    old:alt, new:neu, little/small:klein, big/large:groß, nice/beautiful:schön/nett, red:rot, heavy:schwer,
    cheap/inexpensive:billig/günstig, green:grün, odd/strange:seltsam/komisch, blue:blau, dirty:schmutzig,
    broken/defective:kaputt/defekt, clean:sauber, yellow:gelb, shiny/gleaming:glänzend,
    wet:nass, plain/simple:schlicht""")
_MOODS = _words("""
    young:jung, tired:müd, happy/glad:fröhlich/glücklich, smart/clever:klug/clever, kind/friendly:freundlich,
    quiet/calm:ruhig, angry/furious:wütend, shy:schüchtern, proud:stolz, nosy/curious:neugierig""")
_DEEDS = _words("""
    bought/purchased:gekauft, found:gefunden, saw:gesehen, got/received:bekommen/erhalten, fixed/repaired:repariert,
    lost:verloren, sold:verkauft, picked/selected:ausgesucht/gewählt, needed/required:gebraucht/benötigt,
    hid/concealed:versteckt, brought:mitgebracht/gebracht, checked/controlled:geprüft/gecheckt, painted:bemalt,
    ordered:bestellt/geordert, forgot:vergessen, washed:gewaschen, borrowed:geliehen/geborgt, carried:getragen,
    wrecked/destroyed:zerstört, swapped/exchanged:getauscht, weighed:gewogen, wrapped/packed:eingepackt""")
_PLACES = _words("""
    at home:zu Hause/daheim, in town/in the city:in der Stadt, at the market/on the market:auf dem Markt/am Markt,
    in the garden:im Garten, at work/in the office:im Büro/bei der Arbeit, at the station:am Bahnhof/an der Station,
    in the kitchen:in der Küche, by the lake/at the lake:am See/beim See, at school/in the school:in der Schule,
    in the basement/in the cellar:im Keller, on the beach/at the beach:am Strand/auf dem Strand, in the woods/in the
    forest:im Wald, at the harbour/in the harbour:im Hafen/am Hafen, upstairs/above:oben""")
_TIMES = _words("""
    yesterday:gestern, today:heute, last night/yesterday evening:gestern Abend/letzte Nacht, on Monday:am Montag,
    this morning/today early:heute früh/diesen Morgen, last week:vorige Woche/letzte Woche, on Friday:am Freitag,
    recently/newly:neulich/kürzlich, at noon/at midday:mittags/am Mittag, in May:im Mai, in winter:im Winter,
    after lunch/after the meal:nach dem Essen/nach dem Lunch""")
# Determiner and adjective ending, by case, definiteness and gender.
_INFLECTION = {
    ("subject", True): {"m": ("der", "e"), "f": ("die", "e"), "n": ("das", "e")},
    ("subject", False): {"m": ("ein", "er"), "f": ("eine", "e"), "n": ("ein", "es")},
    ("object", True): {"m": ("den", "en"), "f": ("die", "e"), "n": ("das", "e")},
    ("object", False): {"m": ("einen", "en"), "f": ("eine", "e"), "n": ("ein", "es")},
}


@dataclass(frozen=True)
class Phrase:
    noun: Word
    adjective: Word | None
    definite: bool


@dataclass(frozen=True)
class Meaning:
    subject: Phrase
    deed: Word
    thing: Phrase
    place: Word | None
    time: Word | None


def _draw(words: list[T], rng: random.Random) -> T:
    return rng.choices(words, [1 / (rank + 2) for rank in range(len(words))])[0]


def _draw_meaning(rng: random.Random) -> Meaning:
    def sometimes(words: list[Word], probability: float) -> Word | None:
        return _draw(words, rng) if rng.random() < probability else None

    return Meaning(
        Phrase(_draw(_PEOPLE, rng), sometimes(_MOODS, 0.3), rng.random() < 0.7),
        _draw(_DEEDS, rng),
        Phrase(_draw(_THINGS, rng), sometimes(_QUALITIES, 0.5), rng.random() < 0.5),
        sometimes(_PLACES, 0.5),
        sometimes(_TIMES, 0.6),
    )


class _Writer:
    def __init__(self, rng: random.Random, nativeness: float) -> None:
        self._rng, self._nativeness = rng, nativeness

    def _is_native(self) -> bool:
        return self._rng.random() < self._nativeness

    def _choose(self, *entries: str) -> list[str]:
        """One style for all the entries, so that a noun keeps its gender."""
        index = 0 if self._is_native() else -1
        return [" ".join(entry.split("/")[index].split()) for entry in entries]

    def _word(self, word: Word | None, language: str) -> str:
        return self._choose(getattr(word, language))[0] if word else ""

    def _english_phrase(self, phrase: Phrase) -> str:
        words = f"{self._word(phrase.adjective, 'english')} {self._word(phrase.noun, 'english')}".strip()
        return f"{'the' if phrase.definite else 'an' if words[0] in 'aeiou' else 'a'} {words}"

    def _german_phrase(self, phrase: Phrase, case: str) -> str:
        noun, gender = self._choose(phrase.noun.german, phrase.noun.gender)
        determiner, ending = _INFLECTION[case, phrase.definite][gender]
        adjective = self._word(phrase.adjective, "german")
        return f"{determiner} {adjective and adjective + ending} {noun}"

    def write(self, meaning: Meaning, language: str) -> str:
        name = {"en": "english", "de": "german"}[language]
        deed, place, time = (self._word(word, name) for word in (meaning.deed, meaning.place, meaning.time))
        native = self._is_native()
        if language == "en":
            subject, thing = self._english_phrase(meaning.subject), self._english_phrase(meaning.thing)
            parts = [subject, deed, thing, place, time] if native else [time, subject, deed, thing, place]
        else:
            subject, thing = (
                self._german_phrase(meaning.subject, "subject"),
                self._german_phrase(meaning.thing, "object"),
            )
            opening = [time, "hat", subject] if time else [subject, "hat"]
            parts = [*opening, place, thing, deed] if native else [subject, "hat", thing, place, time, deed]
        sentence = " ".join(" ".join(parts).split())
        return f"{sentence[0].upper()}{sentence[1:]}."


def write_generated(settings: Generated, languages: Languages, side: SideName | None, path: Path) -> None:
    """Write source, target and original language. With `side`, every original is in that language."""
    codes = [languages.source, languages.target]
    if set(codes) != {"en", "de"}:
        raise SettingsError("Generated text exists only in en and de.")
    rng = random.Random(settings.part)
    original, translation = _Writer(rng, NATIVE_IN_ORIGINAL), _Writer(rng, NATIVE_IN_TRANSLATION)

    def row(number: int) -> str:
        meaning = _draw_meaning(rng)
        origin = getattr(languages, side) if side else codes[number % 2]
        return "\t".join(
            [*((original if code == origin else translation).write(meaning, code) for code in codes), origin]
        )

    write_lines(path, map(row, range(settings.size)))
