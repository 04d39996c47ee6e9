"""German, by eSpeak NG, with the reductions that connected speech has."""

import re
from collections.abc import Sequence

from aligncli.text.g2p.base import MAX_VARIANTS
from aligncli.text.g2p.espeak_languages import Espeak
from aligncli.text.word import Pronunciation

# Each is optional, and works on phones with spaces between them.
_REDUCTIONS = [
    (re.compile(pattern), reduced)
    for pattern, reduced in [
        (r"(?<=[iyueøoɪʏʊɛœɔː]) ʁ(?! [aeiouyøœɛɪʏʊɔəɐ])", " ɐ̯"),  # "wir", "wird"
        (r"b ə n$", "m"),  # "haben"
        (r"(?<=[ɡk]) ə n$", " ŋ̍"),  # "sagen"
        (r"(?<=[^ɡkb]) ə n$", " n̩"),  # "Tüten", "gehen"
        (r"(?<=[nsçx]) t$", ""),  # "und", "ist", "nicht"
        (r"(?<=[bdtɡ]) ə$", ""),  # "habe"
        (r"^ɛ s$", "s"),  # "es"
    ]
]


class German(Espeak):
    def native(self, word: str) -> Sequence[Pronunciation]:
        variants = [" ".join(phones) for phones in super().native(word)]
        for pattern, reduced in _REDUCTIONS:
            variants += [x for full in variants if (x := pattern.sub(reduced, full)) != full]
        return [tuple(variant.split()) for variant in variants[:MAX_VARIANTS]]
