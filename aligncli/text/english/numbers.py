"""The ways in which numbers, money, times and dates are read aloud, the likeliest first.

A reading is words with spaces between. "a." is a letter's name and "+s" a plural's ending.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice, product

from aligncli.text.english.abbreviations import CURRENCIES, MONTHS
from aligncli.text.numerals import MAX_DIGITS

MAX_READINGS = 24
SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_WHOLE = r"\d{1,3}(?:,\d\d)*(?:,\d{3})+|\d+"
NUMBER = rf"(?:{_WHOLE})(?:\.\d+)?|\.\d+"
_SIGNS = re.escape("".join(CURRENCIES))


def in_a_row(*parts: Iterable[str]) -> list[str]:
    """Each choice of one reading from every part."""
    return [" ".join(" ".join(choice).split()) for choice in islice(product(*parts), MAX_READINGS)]


def read_number(key: str) -> list[str]:
    """No readings, if it is not in one of the usual forms."""
    matches = ((read, re.fullmatch(pattern, key)) for pattern, read in _FORMS)
    return [reading for read, match in matches if match for reading in read(*match.groups(""))]


@lru_cache(4096)
def _spell(number: int, form: str = "cardinal") -> str:
    from num2words import num2words  # most transcripts have no digits

    return re.sub("[-,]+ ?", " ", num2words(number, to=form))


def _counted(number: int, form: str = "cardinal") -> list[str]:
    british = _spell(number, form)
    readings = [british.replace(" and ", " "), british]
    readings += [re.sub(r"^one (?=hundred|thousand|[mb]illion)", "a ", x) for x in readings]
    return list(dict.fromkeys(readings))


def _digits(digits: str) -> list[str]:
    reading = " ".join(_spell(int(digit)) for digit in digits)
    return list(dict.fromkeys([reading, reading.replace("zero", "oh")]))


def _two_digits(digits: str) -> str:
    return f"oh {_spell(int(digits))}" if digits[0] == "0" else _spell(int(digits))


def _whole(written: str) -> list[str]:
    digits = written.replace(",", "")
    if len(digits) > MAX_DIGITS:
        return _digits(digits)
    readings, hundreds = _counted(number := int(digits)), []
    if digits[0] == "0":
        return [*_digits(digits), *readings, *["naught"] * (digits == "0")]
    if 1000 < number < 10000 and number // 100 % 10:
        rest = [_spell(number % 100), f"and {_spell(number % 100)}"] if number % 100 else [""]
        hundreds = in_a_row([f"{_spell(number // 100)} hundred"], rest)
    if "," in written or number < 100:
        return readings + hundreds
    paired = len(digits) < 5 and number % 100
    year = [f"{_spell(number // 100)} {_two_digits(digits[-2:])}"] if paired else hundreds
    likely_year = 1100 <= number < 2000 or 2010 <= number < 2100
    return [*(year + readings if likely_year else readings + year), *hundreds, *_digits(digits)]


def _number(written: str) -> list[str]:
    whole, _, decimals = written.partition(".")
    if not decimals:
        return _whole(whole)
    before = ["zero", "", "naught", "oh"] if whole in ("", "0") else _amount(whole)
    readings = in_a_row(before, ["point"], _digits(decimals))
    if len(decimals) == 2 and whole:  # a price or a time
        readings += in_a_row(before[:1], ["point", ""], [_two_digits(decimals)])
    return readings + (in_a_row(before[:1], ["and a half"]) if decimals == "5" and whole else [])


def _amount(written: str) -> list[str]:
    """A quantity, which is never read digit by digit."""
    digits = written.replace(",", "")
    if "." in written or len(digits) > MAX_DIGITS:
        return _number(written)
    return _whole(f"{int(digits):,}")


def ordinal(written: str) -> list[str]:
    digits = written.replace(",", "")
    return _counted(int(digits), "ordinal") if len(digits) <= MAX_DIGITS else []


def _money(sign: str, written: str, scale: str) -> list[str]:
    one, several, hundredths = CURRENCIES[sign]
    if scale:
        return in_a_row(_amount(written), [SCALES[scale], f"{scale[0]}."], [several, ""])
    whole, _, cents = written.partition(".")
    if len(cents) != 2:
        amounts = _amount(written) + ["a"] * (written == "1")
        return in_a_row(amounts, [one] if written == "1" else [several, one, ""])
    if not int(cents):
        return _money(sign, whole or "0", "")
    small = f"{_spell(int(cents))} {'cent' if cents == '01' and sign != '£' else hundredths}"
    if whole in ("", "0"):
        return [small, *_number(written)[:1]]
    unit, short = one if whole == "1" else several, _two_digits(cents)
    endings = [f"{unit} and {small}", f"{unit} {small}", f"{unit} {short}", short]
    return in_a_row(_amount(whole) + ["a"] * (whole == "1"), endings)


def _time(hours: str, minutes: str, seconds: str, half: str) -> list[str]:
    hour, minute = int(hours), int(minutes or 0)
    this, coming = (_spell(n % 12 or 12) for n in (hour, hour + 1))
    named = dict.fromkeys([_spell(hour), this, *[f"oh {this}"] * (hours[0] == "0")])
    if minute:
        past = {15: ["quarter", "a quarter"], 30: ["half"]}.get(minute, [_spell(minute)])
        to = {45: ["quarter", "a quarter"]}.get(minute, [_spell(60 - minute)])
        readings = in_a_row(named, [_two_digits(minutes)])
        readings += (
            in_a_row(past, [f"past {this}"]) if minute <= 30 else in_a_row(to, [f"to {coming}"])
        )
    else:
        readings = in_a_row(named, ["", "o'clock", "hundred"] if minutes else [""])
    if seconds:
        spans = f"{_spell(hour)} hours {_spell(minute)} minutes", f"{_spell(int(seconds))} seconds"
        return [f"{readings[0]} {_two_digits(seconds)}", " and ".join(spans), " ".join(spans)]
    return in_a_row(readings, [f"{half}. m." if half else ""])


def _date(year: str, month: str, day: str) -> list[str]:
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return []
    name, nth = MONTHS[int(month) - 1], _spell(int(day), "ordinal")
    days = [f"{name} {nth}", f"the {nth} of {name}", f"{name} the {nth}", f"{nth} of {name}"]
    return in_a_row(days, _whole(year)[:2] if year else [""])


def _either_date(first: str, second: str, year: str) -> list[str]:
    """Month first or day first: the audio tells which."""
    bare = f"{_spell(int(first))} {_spell(int(second))} {_whole(year)[0]}"
    return [*_date(year, first, second), *_date(year, second, first), bare]


def _fraction(whole: str, above: str, below: str) -> list[str]:
    top, bottom = int(above), int(below)
    readings = []
    if 0 < top < bottom:
        names = {2: ["half"], 4: ["quarter", "fourth"]}.get(bottom, ordinal(below)[:1])
        counts = ["one", "a", ""] if top == 1 else [_spell(top)]
        readings = in_a_row(counts, names, ["+s" if top > 1 else ""])
    if whole:
        return in_a_row(_amount(whole)[:1], ["and"], readings)
    return readings + in_a_row([_spell(top)], ["over", "out of", "", "slash"], [_spell(bottom)])


def _range(first: str, last: str) -> list[str]:
    """Or a score, or a telephone number."""
    ends = read_number(first)[:2], read_number(last)[:2]
    readings = in_a_row(ends[0], ["to", "", "through"], ends[1])
    if first[0] in CURRENCIES:
        bare = [_amount(re.sub(r"[^\d.,]", "", end))[:1] for end in (first, last)]
        return in_a_row(bare[0], ["to"], bare[1], [CURRENCIES[first[0]][1]]) + readings
    return readings


def _version(written: str) -> list[str]:
    parts = [_whole(part)[0] for part in written.split(".")]
    return [" point ".join(parts), " dot ".join(parts)]


def _degrees(written: str, scale: str) -> list[str]:
    names = {"c": ["celsius", "c.", "centigrade"], "f": ["fahrenheit", "f."]}.get(scale, [])
    return in_a_row(_amount(written), ["degree" if written == "1" else "degrees"], [*names, ""])


_FORMS: list[tuple[str, Callable[..., list[str]]]] = [
    (rf"({NUMBER})", _number),
    (r"-(.+)", lambda rest: in_a_row(["minus", "negative", ""], read_number(rest))),
    (rf"({_WHOLE})(?:st|nd|rd|th)", lambda x: in_a_row(["", "the"], ordinal(x))),
    (r"'?(\d{1,4})'?s", lambda digits: in_a_row(_whole(digits)[:3], ["+s"])),
    (r"'(\d\d)", _whole),
    (rf"({NUMBER})%", lambda written: in_a_row(_amount(written), ["percent"])),
    (rf"({NUMBER})°([cf]?)", _degrees),
    (rf"([{_SIGNS}])({NUMBER})(k|m|bn?)?", _money),
    (rf"({NUMBER})([{_SIGNS}])", lambda written, sign: _money(sign, written, "")),
    (r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?(?:([ap])\.?m\.?)?", _time),
    (r"(1?\d)(?:\.([0-5]\d))?()([ap])\.?m\.?", _time),
    (r"(\d{1,3}):(\d{1,3})", lambda a, b: in_a_row(_amount(a), ["", "to", "verse"], _amount(b))),
    (r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", _date),
    (r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)", _either_date),
    (r"(?:(\d+)-)?(\d{1,4})/(\d{1,4})", _fraction),
    (r"(\d\d?)/(\d\d?)", lambda a, b: _date("", a, b)[:1] + _date("", b, a)[1:2]),
    (rf"([{_SIGNS}]?(?:{NUMBER})|\d\d?:\d\d)-([{_SIGNS}]?(?:{NUMBER})%?|\d\d?:\d\d)", _range),
    (r"(\d+(?:[-.]\d+)+)", lambda x: _digits(re.sub(r"\D", "", x)) if len(x) > 7 else []),
    (r"(\d+(?:\.\d+){2,})", _version),
]
