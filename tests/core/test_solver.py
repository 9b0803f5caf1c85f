import pytest
from hypothesis import given
from hypothesis import strategies as st

from pywumpus.logic.encodings import encoding
from pywumpus.logic.solver import Program, Source

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))


@given(TEXT | st.sampled_from(["a). b(", "not", "X", '"). #show. %', "a\n"]))
def test_any_text_in_a_fact_stays_that_text(text):
    atom = ("said", text, (1, -2), (3,))
    assert Program([], [atom]).consequences() == ({atom}, {atom})


def test_no_answer_set_is_not_an_empty_answer():
    facts = [("stood", (0, 0), 0), ("bumped", (0, 0), (0, 1), 1)]
    assert (
        Program([*map(encoding, ["grid.lp", "cave.lp", "wumpus2.lp"])], facts).consequences()
        is None
    )


def test_a_file_in_the_working_directory_cannot_replace_an_encoding(cli, write, monkeypatch):
    expected = cli("reason", "cornered", "--json").stdout
    monkeypatch.chdir(write(":- #true.", "grid.lp").parent)
    assert ("direction", (0, 1)) in Program([encoding("grid.lp")], []).consequences().cautious
    assert cli("reason", "cornered", "--json").stdout == expected


def program(text):
    return Program([Source("test.lp", text)], [])


def test_solve_finds_the_best_answer_or_a_core():
    choice = program("{a;b;c}. :- a, b. :- not a, not b. #minimize{2,a:a; 3,b:b; 1,c:c}.")
    assert choice.solve() == ({("a",)}, (2,), True, ())
    assert choice.solve([("b",)]).atoms == {("b",)}
    clash = choice.solve([("a",), ("b",)])
    assert (clash.atoms, clash.proved, set(clash.core)) == (None, True, {("a",), ("b",)})
    with pytest.raises(ValueError, match="not an atom"):
        choice.solve([("d",)])


def test_a_search_that_runs_out_of_time_proves_nothing():
    pigeons = "{in(P,1..14)} 1 :- P=1..15. :- H=1..14, 2 {in(P,H)}."
    assert program(pigeons + ":- P=1..15, not in(P,_).").solve(seconds=0.05)[:3] == (
        None,
        (),
        False,
    )
    assert not program(pigeons + "#maximize{1,P: in(P,_)}.").solve(seconds=0.05).proved
