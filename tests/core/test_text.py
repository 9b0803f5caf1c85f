import pytest

from pywumpus.core.text import csv_line, write_whole


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(write):
    path = write("old")

    def interrupted():
        with write_whole(path) as file:
            file.write("new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_no_text_in_a_csv_line_can_start_a_formula():
    line = csv_line(["=1+1", " @x", "a;-2", "a-b, c", -3, True, None])
    assert line == "'=1+1,' @x,a;'-2,\"a-b, c\",-3,true,\n"
