import numpy as np

from aligncli.corpus import Audio


def test_neighbours_in_a_batch_change_nothing_of_a_match(aligner, example):
    """With texts that are right, short of words, one word, only a tag, and another's."""
    wind, maps = (Audio.open(example / f"{name}.flac") for name in ("wind", "maps"))
    text = (example / "wind.txt").read_text()
    pairs = [
        (wind, text),
        (wind.excerpt(0, 1.5), "[laugh]"),
        (wind.excerpt(0.2, 0.8), "sudden"),
        (wind.excerpt(0.2, 0.8), "sudden"),
        (wind, "gust of wind blew the"),
        (maps, text),
    ]
    mels = [aligner.model.features(audio.read(16000)).mels for audio, _ in pairs]
    texts = [aligner._read(text).models for _, text in pairs]
    encoded, spans = aligner.model.encode(mels)
    together = aligner.matcher.match(encoded, spans, texts)
    for found, span, words in zip(together, spans, texts, strict=True):
        alone = aligner.matcher.match_one(encoded[slice(*span)], words)
        for ours, wanted in zip([*found[:3], *found.fit], [*alone[:3], *alone.fit], strict=True):
            np.testing.assert_allclose(ours, wanted, atol=1e-3, strict=True)
