"""How function words are said without stress, where CMUdict does not list that."""

from aligncli.text.word import Pronunciation

_FORMS = {
    "and": "AH0 N, AE1 N", "as": "AH0 Z", "at": "AH0 T", "but": "B AH0 T", "could": "K AH0 D",
    "do": "D AH0", "from": "F R AH0 M, F ER0 M", "had": "HH AH0 D, AH0 D", "has": "AH0 Z",
    "have": "HH AH0 V, AH0 V", "he": "IY0", "her": "ER0", "his": "IH0 Z", "just": "JH AH1 S",
    "must": "M AH1 S", "of": "AH0 V", "shall": "SH AH0 L", "should": "SH AH0 D", "some": "S AH0 M",
    "their": "DH ER0", "there": "DH ER0", "us": "AH0 S", "were": "W ER0", "would": "W AH0 D",
    "you": "Y AH0", "your": "Y ER0, Y AH0", "you're": "Y ER0",
}  # fmt: skip
WEAK_FORMS: dict[str, tuple[Pronunciation, ...]] = {
    word: tuple(tuple(form.split()) for form in forms.split(",")) for word, forms in _FORMS.items()
}
