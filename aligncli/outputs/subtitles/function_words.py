"""Words that belong with a neighbour, from which a line break should not part them."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class FunctionWords(NamedTuple):
    openers: frozenset[str]  # conjunctions and prepositions, before which a line breaks well
    determiners: frozenset[str]  # with titles and subject pronouns


def _words(openers: str, determiners: str) -> FunctionWords:
    return FunctionWords(frozenset(openers.split()), frozenset(determiners.split()))


_LANGUAGES = {
    "English": _words(
        "and but or nor because although though if unless when whenever where while which who "
        "whose whom that than as until to in on at by for from with without into onto about after "
        "before between through during against among towards toward upon of",
        "a an the my your his its our their every each very mr mrs ms dr i we they he she",
    ),
    "French": _words(
        "et mais ou car si quand que qui dont où comme à au aux dans en sur sous par pour avec "
        "sans chez vers entre depuis de du des",
        "le la les un une ce cet cette ces mon ma mes ta tes sa ses notre votre leurs je il ils ne",
    ),
    "German": _words(
        "und aber oder denn weil dass wenn ob als wie in im am bei beim mit nach von vom zu zum "
        "zur für ohne gegen durch über unter zwischen",
        "der die das den dem des ein eine einen einem einer eines mein meine seine unser sehr",
    ),
    "Spanish": _words(
        "y pero o porque si cuando que donde como a al en con sin por para sobre entre desde hasta "
        "de del",
        "el la los las un una unos unas mi mis tu tus su sus nuestro nuestra cada muy se",
    ),
    "Italian": _words(
        "e ma o perché se quando che dove come a al alla in nel nella con senza per su tra da dal "
        "di del della dei delle",
        "il lo la i gli le un uno una ogni non",
    ),
    "Portuguese": _words(
        "e mas ou porque se quando que onde como ao à em no na nos nas com sem por pelo pela para "
        "sobre entre de do da dos das",
        "o a os as um uma meu minha seu sua nosso nossa cada",
    ),
    "Dutch": _words(
        "en maar of want omdat dat als toen die in bij met naar van voor zonder tegen door onder",
        "de het een mijn jouw onze hun elke",
    ),
}
# Japanese writes its particles and endings in hiragana. The rest are Mandarin's particles.
_ENCLITIC = re.compile(r"[ぁ-ゖ]|[的地得了着著过過们們吗嗎呢吧啊](?!\w)")


def function_words(words: Sequence[str]) -> FunctionWords:
    """Those of the language that most of these lower-case words fit, or none if few fit any.

    It goes by the text, since alignments that are read from files come without a language.
    """

    def count(language: FunctionWords) -> int:
        return sum(word in language.openers or word in language.determiners for word in words)

    best = max(_LANGUAGES.values(), key=count)
    # They are about a third of running text, and other languages share some by chance.
    return best if count(best) >= len(words) / 8 else _words("", "")


def leans_back(shown: str) -> bool:
    """Whether a word, with any space that is before it, belongs to the word before."""
    return bool(_ENCLITIC.match(shown))
