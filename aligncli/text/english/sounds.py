"""From readings to phones: by dictionary, by derivation from it, or by guessing."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from aligncli.errors import InputError
from aligncli.text.english import cmudict, g2p
from aligncli.text.english.numbers import MAX_READINGS
from aligncli.text.english.readings import read
from aligncli.text.front_end import Pronounced, Usage, spelling_of
from aligncli.text.word import MAX_PRONUNCIATIONS, Pronunciation, Reading, join, key_of

Variants = Sequence[Pronunciation]

MAX_GUESSES = 30_000  # in one transcript; a day of English has a few thousand
LONGEST_GUESS = 40  # letters
VARIANTS_OF_A_PHRASE = 16  # shared among its readings
_ONE_SOUND = re.compile(r"t?ch|[stpw]h|ck|ng|kn|wr|[aeiou]+[yw]?|(.)\1*")


def pronounce(usages: Sequence[Usage], entries: Mapping[str, Variants]) -> dict[Usage, Pronounced]:
    """A word counts as guessed if its first reading has a part that is in no dictionary."""

    def look_up(word: str) -> Variants:
        return entries.get(word) or cmudict.look_up(word)

    readings = {
        usage: [x.split() for x in dict.fromkeys(read(usage, lambda word: bool(look_up(word))))]
        for usage in usages
    }
    words = {word for options in readings.values() for reading in options for word in reading}
    sounds = {word: look_up(word) for word in words - {"+s"}}
    unknown = {word for word, variants in sounds.items() if not variants}
    if len(unknown) > MAX_GUESSES:
        raise InputError(
            f"the transcript has more than the limit of {MAX_GUESSES:,} unknown words; for another "
            "language, give --language"
        )
    for word in unknown:
        sounds[word] = _derive(word, entries)
    letters = {word: re.sub("[^a-z]", "", word) for word in unknown if not sounds[word]}
    guesses = g2p.guess([x for x in letters.values() if 0 < len(x) <= LONGEST_GUESS])
    sounds |= {word: [guesses[x]] for word, x in letters.items() if x in guesses}
    return {
        usage: Pronounced(
            [
                Reading(_spoken(reading, usage), _say(reading, sounds, len(options)))
                for reading in options[:MAX_READINGS]
            ],
            not (options and unknown.isdisjoint(options[0])),
        )
        for usage, options in readings.items()
    }


def _spoken(reading: list[str], usage: Usage) -> str:
    """The reading in ordinary spelling, or nothing if it is the word as written."""
    if reading == [key_of(spelling_of(usage))]:
        return ""
    text = re.sub(r"\b[a-z]\.", lambda letter: letter[0][0].upper(), " ".join(reading))
    text = re.sub(r"(?<=[^aeiou])y \+s", "ies", text)
    return re.sub(r"(?:(?<=[sx])|(?<=[cs]h)) \+s", "es", text).replace(" +s", "s")


def _say(reading: list[str], sounds: Mapping[str, Variants], rivals: int) -> Variants:
    parts: list[Variants] = []
    for word in reading:
        parts.append([_with_s(x) for x in parts.pop()] if word == "+s" else sounds[word])
    return join(parts, max(2, VARIANTS_OF_A_PHRASE // rivals) if parts[1:] else MAX_PRONUNCIATIONS)


def _with_s(phones: Pronunciation) -> Pronunciation:
    if phones[-1] in ("S", "Z", "SH", "ZH", "CH", "JH"):
        return (*phones, "IH0", "Z")
    return (*phones, "S" if phones[-1] in ("P", "T", "K", "F", "TH") else "Z")


def _derive(word: str, entries: Mapping[str, Variants]) -> Variants:
    """A form of a known word is better built from it than guessed."""

    def look_up(stem: str) -> Variants:
        return entries.get(stem) or cmudict.look_up(stem)

    if word.endswith("-"):
        whole = [phones for phones in look_up(word[:-1]) if len(phones) < len(word)]  # not spelt
        return [*whole, *_beginnings(word[:-1])]
    if word.endswith(("in'", "in")) and (found := look_up(word.rstrip("'") + "g")):
        return [(*phones[:-1], "N") for phones in found]
    if word != word.strip("'"):
        return look_up(word.strip("'"))
    if word.endswith("'s") or (word.endswith("s") and len(word) > 5 and word[-2] not in "sieu"):
        return [_with_s(phones) for phones in look_up(word[:-1].removesuffix("'"))]
    if word.endswith("'d") and (found := look_up(word[:-2] + "ed")):
        return found
    stem, _, clitic = word.rpartition("'")
    endings = {"d": "D", "ll": "AH0 L", "ve": "AH0 V", "re": "ER0", "st": "S T"}
    if stem and clitic in endings:
        found = look_up(stem + "e") if clitic == "st" and len(stem) < 4 else ()
        return join([found or look_up(stem), [tuple(endings[clitic].split())]])
    return ()


def _beginnings(letters: str) -> Variants:
    """How the words that start with these letters most often start."""
    count = len(_ONE_SOUND.findall(letters))
    starts = Counter(phones[:count] for phones in islice(cmudict.starting_with(letters), 2000))
    different = {re.sub(r"\d", "", " ".join(x)): x for x, _ in reversed(starts.most_common(4))}
    return sorted(different.values(), key=lambda start: -starts[start])
