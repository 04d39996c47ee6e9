"""X-SAMPA, the IPA in ASCII (Wells, 1995)."""

import re

_PAIRS = r"""
    A ɑ  B β  C ç  D ð  E ɛ  F ɱ  G ɣ  H ɥ  I ɪ  J ɲ  K ɬ  L ʎ  M ɯ  N ŋ  O ɔ  P ʋ  Q ɒ  R ʁ  S ʃ
    T θ  U ʊ  V ʌ  W ʍ  X χ  Y ʏ  Z ʒ  g ɡ  @ ə  { æ  } ʉ  1 ɨ  2 ø  3 ɜ  4 ɾ  5 ɫ  6 ɐ  7 ɤ  8 ɵ
    9 œ  & ɶ  ? ʔ  d` ɖ  l` ɭ  n` ɳ  r` ɽ  s` ʂ  t` ʈ  z` ʐ  r\` ɻ  h\ ɦ  j\ ʝ  l\ ɺ  p\ ɸ  r\ ɹ
    s\ ɕ  v\ ʋ  x\ ɧ  z\ ʑ  B\ ʙ  G\ ɢ  H\ ʜ  I\ ᵻ  J\ ɟ  K\ ɮ  L\ ʟ  M\ ɰ  N\ ɴ  O\ ʘ  R\ ʀ  U\ ᵿ
    X\ ħ  @\ ɘ  3\ ɞ  ?\ ʕ  <\ ʢ  >\ ʡ  !\ ǃ  |\ ǀ  |\|\ ǁ  =\ ǂ  b_< ɓ  d_< ɗ  g_< ɠ  J\_< ʄ
    : ː  :\ ˑ  ` ˞  ' ʲ  " ˈ  % ˌ  _h ʰ  _j ʲ  _w ʷ  _G ˠ  _?\ ˤ  _> ʼ
""".split()  # noqa: SIM905
_TO_IPA = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))
_TO_IPA |= {"~": "\u0303", "_~": "\u0303", "=": "\u0329", "_=": "\u0329", "_0": "\u0325"}
_TO_IPA |= {"_d": "\u032a", "_^": "\u032f"}
_SYMBOL = re.compile(
    "|".join(map(re.escape, sorted(_TO_IPA, key=len, reverse=True)))
    + "|_(?=[sSzZ])|_."  # a tie, and the diacritics that change no model's phone
)


def from_xsampa(symbols: str) -> str:
    return _SYMBOL.sub(lambda found: _TO_IPA.get(found[0], ""), symbols)
