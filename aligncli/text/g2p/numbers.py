"""Numbers, amounts and units in words, by the Unicode CLDR's rules in ICU."""

import re
from functools import cache

from icu4py.messageformat import MessageFormat

from aligncli.text.numerals import MAX_DIGITS, ascii_digits

# For any other language ICU answers in that of the computer.
LANGUAGES = frozenset(
    "af ak am ar az be bg bs ca chr cs cy da de ee el eo es et fa ff fi fil fo fr ga he hi hr hu "  # noqa: SIM905
    "hy id is it ja ka kk kl km ko ky lb lo lt lv mk ms mt my nb ne nl nn pl pt qu ro ru se sk sl "
    "sq sr su sv sw ta th tr uk vi yue zh".split()
)
NUMBER = r"\d+(?:[.,' \xa0\u202f\u2009٬]\d{3}(?!\d))*(?:[.,٫]\d+)?"
UNITS = {
    "%": "unit/percent", "٪": "unit/percent", "°": "unit/degree", "°c": "unit/celsius",
    "°f": "unit/fahrenheit", "km": "unit/kilometer", "m": "unit/meter", "cm": "unit/centimeter",
    "mm": "unit/millimeter", "kg": "unit/kilogram", "g": "unit/gram", "h": "unit/hour",
    "min": "unit/minute", "km/h": "unit/kilometer-per-hour", "km2": "unit/square-kilometer",
    "m2": "unit/square-meter", "mph": "unit/mile-per-hour", "км": "unit/kilometer",
    "м": "unit/meter", "см": "unit/centimeter", "мм": "unit/millimeter", "кг": "unit/kilogram",
    "€": "currency/EUR", "$": "currency/USD", "£": "currency/GBP", "¥": "currency/JPY",
    "₹": "currency/INR", "₽": "currency/RUB", "₩": "currency/KRW",
}  # fmt: skip

# Where a language lacks one of these rule sets, ICU uses its default, which is then a duplicate.
_CARDINALS = "numbering", "cardinal-feminine", "cardinal-masculine", "cardinal-alternate2"
_ORDINALS = "ordinal", "ordinal-masculine", "ordinal-feminine", "ordinal-n", "ordinal-r"
# ICU parts Thai words invisibly, and writes a Japanese decimal point and zero as mere signs.
_PLAIN = str.maketrans("\u200b・〇", " 点零", "\xad,")
# The CLDR has only the sign for these.
_PERCENT = {
    "zh": "百分之{}",
    "yue": "百分之{}",
    "ko": "{} 퍼센트",
    "vi": "{} phần trăm",
    "ar": "{} بالمئة",
}
_YEARS = range(1100, 2100)


@cache
def _format(pattern: str, locale: str) -> MessageFormat:
    return MessageFormat(f"{{n,{pattern}}}", locale)


def _spell(value: float, rule_sets: tuple[str, ...], locale: str) -> list[str]:
    spelt = (_format(f"spellout,%spellout-{x}", locale).format({"n": value}) for x in rule_sets)
    return [words.translate(_PLAIN) for words in spelt]


def cardinals(number: str, locale: str) -> list[str]:
    """The ways to say a match of `NUMBER`, the likeliest first."""
    number = ascii_digits(number)
    groups = re.split(r"\D", number)
    digits = "".join(groups)
    one_by_one = " ".join(_spell(int(x), ("numbering",), locale)[0] for x in digits)
    if len(digits) > MAX_DIGITS:
        return [one_by_one]
    found: list[str] = []
    if all(len(group) == 3 for group in groups[1:]):
        is_year = len(groups) == 1 and int(digits) in _YEARS
        years = _spell(int(digits), ("numbering-year",), locale) if is_year else []
        counts = _spell(int(digits), _CARDINALS, locale)
        found += years + counts if locale.startswith(("de", "zh", "yue", "nl")) else counts + years
    if len(groups) > 1 and number[-len(groups[-1]) - 1] in ".,٫":
        whole, fraction = "".join(groups[:-1]), groups[-1]
        found += _spell(float(f"{whole}.{fraction}"), ("numbering",), locale)
        found += [" ".join(_spell(int(x), ("numbering",), locale)[0] for x in (whole, fraction))]
    if len(digits) > 2 and len(groups) == 1:
        found.append(one_by_one)
    return list(dict.fromkeys(found))


def ordinals(number: str, locale: str) -> list[str]:
    if not number.isdecimal() or len(number) > 4:
        return []
    default = _spell(int(number), ("numbering",), locale)
    return [x for x in dict.fromkeys(_spell(int(number), _ORDINALS, locale)) if x not in default]


def amounts(unit: str, locale: str) -> list[str]:
    """How a number and one of `UNITS` are said, in the plural and singular. "{}" is the number."""
    pattern = f"number,::{UNITS[unit]} unit-width-full-name precision-integer numbering-system/latn"
    phrases = (_format(pattern, locale).format({"n": count}) for count in (25, 3, 1))
    found = [
        re.sub(r"\d+", "{}", x) for x in phrases if re.search(r"\d", x) and unit not in x.split()
    ]
    if UNITS[unit] == "unit/percent" and (percent := _PERCENT.get(locale.partition("-")[0])):
        return [percent]
    return [x for x in dict.fromkeys(found) if any(map(str.isalpha, x))]
