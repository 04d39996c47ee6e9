"""ELAN's annotation format, EAF."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element, ParseError, fromstring

from aligncli.corpus.textgrid import Tier
from aligncli.errors import InputError

_REFERENCE_NUMBER = re.compile(r"\S*\d[a-z]?")
# As Toolbox, FLEx and the common templates name it: tx@Ann, A_phrase-txt-en, orth@Ann.
_TRANSCRIPTION = re.compile(
    r"(?<![a-z])(?:txt?|text|orth(?:ography)?|transcript(?:ion)?|utterance)(?![a-z(])",
    re.IGNORECASE,
)


def parse_elan(text: str) -> tuple[float, float, list[Tier]]:
    """The start, the end and the independent tiers. Dependent ones gloss or subdivide those."""
    try:
        document = fromstring(text.lstrip())
        origin = _origin(document)
        times = {
            slot.get("TIME_SLOT_ID"): (int(value) + origin) / 1000
            for slot in document.iter("TIME_SLOT")
            if (value := slot.get("TIME_VALUE"))
        }
    except (ParseError, ValueError, OverflowError) as error:
        raise InputError(f"it is not an ELAN file, or is damaged ({error})") from None
    coded = {  # their labels are picked from a list, as those of gestures are
        kind.get("LINGUISTIC_TYPE_ID")
        for kind in document.iterfind("LINGUISTIC_TYPE[@CONTROLLED_VOCABULARY_REF]")
    }
    children: dict[str | None, list[Element]] = defaultdict(list)
    for tier in document.iter("TIER"):
        children[tier.get("PARENT_REF") or None].append(tier)
    tiers = []
    for tier in children[None]:
        speech = tier.get("LINGUISTIC_TYPE_REF") not in coded
        source = _with_text(tier, children[_name(tier)]) if speech else tier
        labels, entries = _labels(source), []
        for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
            if label := labels.get(annotation.get("ANNOTATION_ID")):
                start, end = (times.get(annotation.get(f"TIME_SLOT_REF{n}")) for n in (1, 2))
                if start is None or end is None:
                    raise InputError(f"{label[:40]!r} on the tier {_name(tier)!r} has no times")
                entries.append((start, end, label))
        tiers.append(Tier(_name(source), entries, speech=speech))
    return 0.0, max(times.values(), default=0.0), tiers


def _with_text(tier: Element, children: list[Element]) -> Element:
    """The tier or, if it only numbers the utterances, the one under it that transcribes them."""
    filled = [x for x in children if x.find("*/REF_ANNOTATION") is not None and _labels(x)]
    if not filled or not all(map(_REFERENCE_NUMBER.fullmatch, _labels(tier).values())):
        return tier
    if named := [child for child in filled if _TRANSCRIPTION.search(_name(child))]:
        return min(named, key=lambda child: child.find("*/*[@PREVIOUS_ANNOTATION]") is not None)
    raise InputError(
        f"the tier {_name(tier)!r} has no words: put `text` in the name of the tier under it "
        f"that has the transcription ({', '.join(map(_name, filled[:5]))})"
    )


def _labels(tier: Element) -> dict[str | None, str]:
    """By the id of the annotation that has the times."""
    parts = defaultdict(list)
    for annotation in tier.iterfind("ANNOTATION/*"):
        if label := annotation.findtext("ANNOTATION_VALUE", "").strip():
            parts[annotation.get("ANNOTATION_REF") or annotation.get("ANNOTATION_ID")].append(label)
    return {id: " ".join(words) for id, words in parts.items()}


def _name(tier: Element) -> str:
    return tier.get("TIER_ID", "")


def _origin(document: Element) -> int:
    """The milliseconds of the sound that come before ELAN's time 0."""
    media = list(document.iter("MEDIA_DESCRIPTOR"))
    sounds = [medium for medium in media if medium.get("MIME_TYPE", "").startswith("audio")]
    return int((sounds or media)[0].get("TIME_ORIGIN", 0)) if media else 0
