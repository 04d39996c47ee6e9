"""NIST's time-marked conversation format."""

from aligncli.outputs.aligned import AlignedRecording
from aligncli.outputs.plain import one_line


def ctm(aligned: AlignedRecording, phones: bool = False) -> str:
    """Lines of `recording channel start duration symbol confidence`, by channel and then time.

    An alignment that was read from a file has no confidence, and CTM allows leaving it out.
    """
    marks = []
    for utterance in aligned.utterances:
        channel, alignment = (utterance.utterance.channel or 0) + 1, utterance.alignment
        if phones:
            spoken = [(x.start, x.end, x.label, x.confidence) for x in alignment.phones]
        else:
            words = (word for word in alignment.words if word.phones)
            spoken = [(x.phones[0].start, x.phones[-1].end, x.word, x.confidence) for x in words]
        marks += [
            (channel, utterance.in_file(start), utterance.in_file(end), _field(label), confidence)
            for start, end, label, confidence in spoken
        ]
    name = _field(aligned.recording.id)
    return "".join(
        f"{name} {channel} {start:.4f} {end - start:.4f} {label}"
        + ("\n" if confidence is None else f" {confidence:.4f}\n")
        for channel, start, end, label, confidence in sorted(marks, key=lambda mark: mark[:3])
    )


def _field(text: str) -> str:
    return one_line(text).replace(" ", "_")
