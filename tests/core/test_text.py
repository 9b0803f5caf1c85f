import pytest

from pywumpus.core.text import write_whole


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
