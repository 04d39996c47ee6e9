"""ELAN's annotation format, EAF 3.0, with the tiers of the TextGrid."""

import mimetypes
import re
from itertools import chain, count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from praatio.utilities.constants import INTERVAL_TIER

from aligncli.outputs.aligned import AlignedRecording
from aligncli.outputs.tiers import named_tiers

_DOCUMENT = {
    "AUTHOR": "",
    "DATE": "1970-01-01T00:00:00Z",  # required; a real one would make each run's files differ
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def eaf(aligned: AlignedRecording, own_tiers: bool = True) -> str:
    """ELAN counts whole milliseconds and has no points, so a point becomes an interval of one."""
    audio = aligned.recording.audio_path.absolute()
    document = Element("ANNOTATION_DOCUMENT", _DOCUMENT)
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    kind = mimetypes.guess_type(audio.name)[0] or "audio/*"
    SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=audio.as_uri(), MIME_TYPE=kind)
    order = SubElement(document, "TIME_ORDER")
    slots: list[tuple[int, Element, str]] = []
    numbers = count(1)
    for tier_class, name, entries in chain(*named_tiers(aligned, own_tiers)):
        name, free = _NOT_IN_XML.sub(" ", name), 0
        tier = SubElement(document, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for *times, label in entries:
            start = max(free, round(times[0] * 1000))
            end = round(times[1] * 1000) if tier_class == INTERVAL_TIER else start + 1
            if end > start:
                annotation = SubElement(
                    SubElement(tier, "ANNOTATION"),
                    "ALIGNABLE_ANNOTATION",
                    ANNOTATION_ID=f"a{next(numbers)}",
                )
                SubElement(annotation, "ANNOTATION_VALUE").text = _NOT_IN_XML.sub(" ", label)
                slots += [
                    (start, annotation, "TIME_SLOT_REF1"),
                    (end, annotation, "TIME_SLOT_REF2"),
                ]
                free = end
    for number, (time, annotation, key) in enumerate(sorted(slots, key=lambda x: x[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        annotation.set(key, f"ts{number}")
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    indent(document)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, "unicode")}\n'
