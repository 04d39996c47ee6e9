import csv
from dataclasses import replace

import pytest
from planted import utterance, word

from aligncli.outputs.plain import write_csv
from aligncli.outputs.report import ReportRow


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1", "\r\n=1"])
def test_no_cell_of_the_report_is_a_formula(text, tmp_path):
    path = tmp_path / "report.csv"
    write_csv(path, ReportRow._fields, [ReportRow(text, "ok", 0.5, *[text] * 5)])
    _, row = csv.reader(path.read_text().splitlines())
    assert len(row) == 8
    assert not any(part.strip()[0] in "=+-@" for cell in row for part in cell.split(";"))


def test_it_says_where_in_the_file_each_doubtful_stretch_is():
    words = [
        word("a", (0, 1), "A", 1, 2, confidence=0.1),
        word("b", (2, 3), "B", 2, 2.5),
        word("<unk>", None, "spn", 2.5, 4),
        word("c", (4, 5), "C", 5, 8),
        word("d", (6, 7)),
    ]
    row = ReportRow.of(utterance("a b c d", words, 9, offset=600.0))
    assert row.where == "601.00-604.00 608.00-608.00"


@pytest.mark.parametrize(("guessed", "asks"), [(2, False), (6, True)])
def test_it_asks_about_the_language_where_many_words_were_guessed(guessed, asks):
    words = [word("w", (at, at + 1), "A", at, at + 1, confidence=0.1) for at in range(12)]
    words[:guessed] = [replace(x, guessed=True) for x in words[:guessed]]
    assert ("--language" in ReportRow.of(utterance("w" * 12, words, 12)).cause) == asks
