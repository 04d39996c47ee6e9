"""ELAN's annotation format, EAF."""

from xml.etree import ElementTree

from aligncli.corpus.textgrid import Tier
from aligncli.errors import InputError


def parse_elan(text: str) -> tuple[float, float, list[Tier]]:
    """The start, the end and the independent tiers. The others gloss or subdivide those."""
    try:
        document = ElementTree.fromstring(text.lstrip())
        origin = _origin(document)
        times = {
            slot.get("TIME_SLOT_ID"): (int(value) + origin) / 1000
            for slot in document.iter("TIME_SLOT")
            if (value := slot.get("TIME_VALUE"))
        }
    except (ElementTree.ParseError, ValueError, OverflowError) as error:
        raise InputError(f"it is not an ELAN file, or is damaged ({error})") from None
    tiers = []
    for tier in document.iter("TIER"):
        if tier.get("PARENT_REF"):
            continue
        name, entries = tier.get("TIER_ID", ""), []
        for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
            if label := annotation.findtext("ANNOTATION_VALUE", "").strip():
                start, end = (times.get(annotation.get(f"TIME_SLOT_REF{n}")) for n in (1, 2))
                if start is None or end is None:
                    raise InputError(f"{label[:40]!r} on the tier {name!r} has no times")
                entries.append((start, end, label))
        tiers.append(Tier(name, entries))
    return 0.0, max(times.values(), default=0.0), tiers


def _origin(document: ElementTree.Element) -> int:
    """The milliseconds of the sound that come before ELAN's time 0."""
    media = list(document.iter("MEDIA_DESCRIPTOR"))
    sounds = [medium for medium in media if medium.get("MIME_TYPE", "").startswith("audio")]
    return int((sounds or media)[0].get("TIME_ORIGIN", 0)) if media else 0
