from itertools import pairwise

import pytest
from planted import at_random, word

from aligncli.alignment import Alignment
from aligncli.vocoder.retiming import retimed


def test_a_squeezed_doubtful_word_gets_room_and_distant_words_stay():
    words = (
        word("far", (0, 3), "F", 0.1, "AA1", 0.2, 0.5),
        word("near", (4, 8), "N", 0.7, "IH1", 0.8, 1.0),
        word("its", (9, 12), "IH1", 1.0, "T", 1.1, "S", 1.15, 1.155, confidence=0.1),
        word("<unk>", None, "spn", 2.0, 2.01),
    )
    far, near, its, unknown = retimed(Alignment(words, 3)).words
    assert [x.end - x.start for x in its.phones] == pytest.approx([0.115, 0.08, 0.1])
    assert near.end == its.start and (far, unknown) == (words[0], words[3])


@pytest.mark.parametrize("seed", range(20))
def test_phones_stay_in_order_and_in_the_audio(seed):
    before = at_random(seed).alignment
    after = retimed(before)
    times = [0, *(t for x in after.phones for t in (x.start, x.end)), before.duration]
    assert all(early <= late + 1e-9 for early, late in pairwise(times))
    assert [x.label for x in after.phones] == [x.label for x in before.phones]
