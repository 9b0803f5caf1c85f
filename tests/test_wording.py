"""The table writer."""

from rich.cells import cell_len

from pywumpus.core.wording import html_table, text_table

ROWS = [["agent", "score"], ["cautious", "7"]]


def test_columns_are_as_wide_as_their_widest_cells():
    assert text_table(ROWS) == ["agent     score", "cautious  7"]
    assert text_table(ROWS, gap=1, left=[0]) == ["agent    score", "cautious     7"]


def test_a_cell_wider_than_its_fixed_column_is_not_cut():
    assert text_table(ROWS, widths=(6, 0)) == ["agent   score", "cautious  7"]


def test_wide_letters_can_count_double():
    assert text_table([["王", "1"], ["Ada", "2"]], measure=cell_len) == ["王   1", "Ada  2"]


def test_html_escapes_text_and_leaves_out_an_empty_table():
    assert ">&lt;b&gt;</td>" in html_table(["name"], [["<b>"]])
    assert html_table(["name"], []) == ""
