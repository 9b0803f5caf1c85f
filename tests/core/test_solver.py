from hypothesis import given
from hypothesis import strategies as st

from pywumpus.core.solver import Program

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))


@given(TEXT | st.sampled_from(["a). b(", "not", "X", '"). #show. %', "a\n"]))
def test_any_text_in_a_fact_stays_that_text(text):
    atom = ("said", text, (1, -2), (3,))
    assert Program([], [atom]).consequences() == ({atom}, {atom})


def test_no_answer_set_is_not_an_empty_answer():
    facts = [("stood", (0, 0), 0), ("bumped", (0, 0), (0, 1), 1)]
    assert Program(["grid.lp", "cave.lp", "wumpus2.lp"], facts).consequences() is None


def test_a_file_in_the_working_directory_cannot_replace_an_encoding(cli, write, monkeypatch):
    expected = cli("reason", "cornered", "--json").stdout
    monkeypatch.chdir(write(":- #true.", "grid.lp").parent)
    assert ("direction", (0, 1)) in Program(["grid.lp"], []).consequences().cautious
    assert cli("reason", "cornered", "--json").stdout == expected
