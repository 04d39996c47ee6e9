from planted import word

from aligncli.runs.locating import locate


def test_a_footnotes_mark_is_no_unspoken_word():
    words = [word("so", (0, 0), "S", 0, 1), word("on", (0, 0), "N", 1, 2)]
    assert [(x.word, x.span) for x in locate(words, "so,¹ on")] == [("so", (0, 2)), ("on", (5, 7))]
