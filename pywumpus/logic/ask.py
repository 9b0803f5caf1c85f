"""The answer to a user's question about a history, always from a plain solve of all of it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from pywumpus.core.errors import InputError, quote, unknown
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.scene import Picture
from pywumpus.core.wording import join
from pywumpus.logic.encodings import Encodings, as_beliefs
from pywumpus.logic.grounder import Runaway
from pywumpus.logic.reasoner import Citations
from pywumpus.logic.solver import SOLVE_SECONDS, Atom, Program, Source, format_facts, too_slow

# A user's question, as a conjunction of literals. Only names and numbers reach clingo.

MOST_LITERALS = 100

_LITERAL = re.compile(r"\s*(not\s+)?(\w+)\s*\(((?:[^()]|\([^()]*\))*)\)\s*(?:[,;]|\.?\s*$)")
_NUMBER, _VARIABLE, _CONSTANT = r"-?\d{1,9}", r"[A-Z]\w*", r"(?!not$)[a-z]\w*"


class QueryLiteral(NamedTuple):
    """A belief term about the cell that its first two arguments give, or its denial."""

    holds: bool
    term: str
    arguments: tuple[str, ...]

    def __str__(self) -> str:
        return "not " * (not self.holds) + self.atom

    @property
    def atom(self) -> str:
        return f"{self.term}({','.join(self.arguments)})"

    @property
    def variables(self) -> list[str]:
        return [word for word in self.arguments if word[0].isupper()]

    @property
    def cell(self) -> tuple[int, int] | None:
        x, y, *_ = self.arguments
        return None if {x, y} & {*self.variables} else (int(x), int(y))


def read_query(text: object, terms: Mapping[str, int]) -> list[QueryLiteral]:
    """Read literals in some `terms`, each of which has its number of arguments."""
    literals = list(_literals(text, terms))
    if len(literals) > MOST_LITERALS:
        raise InputError(f"a query has at most {MOST_LITERALS} literals", "Split it.")
    bound = {v for each in literals for v in each.arguments[: None if each.holds else 2]}
    for variable in (v for each in literals for v in each.variables if v not in bound):
        raise InputError(f"{variable} stands only under 'not'", "Give it a value.")
    return literals


def _literals(text: object, terms: Mapping[str, int]) -> Iterator[QueryLiteral]:
    rest = text if isinstance(text, str) and text.strip() else None
    while rest != "":
        match = _LITERAL.match(rest) if rest else None
        if rest is None or match is None:
            remedy = f"Write literals with commas between them, as '{next(iter(terms))}(2,2)'."
            raise InputError(f"{quote(rest or text)} is not a query", remedy)
        term, rest = match[2], rest[match.end() :].strip()
        if term not in terms:
            raise unknown("term", term, terms)
        words = re.sub(r"[()\s]", "", match[3]).split(",")  # A cell may be a pair: pit((2,2)).
        forms = [f"{_NUMBER}|{_VARIABLE}"] * 2 + [f"{_NUMBER}|{_VARIABLE}|{_CONSTANT}"] * len(words)
        is_plain = all(re.fullmatch(f, w, re.ASCII) for f, w in zip(forms, words, strict=False))
        if len(words) != terms[term] or not is_plain:
            form = f"{term}({','.join(['X', 'Y', *'N' * (terms[term] - 2)])})"
            remedy = f"Write {form}, with numbers or with variables in capitals."
            raise InputError(f"{quote(match[0].strip(' ,;'))} is not a literal", remedy)
        arguments = tuple(str(int(w)) if re.fullmatch(_NUMBER, w) else w for w in words)
        literal = QueryLiteral(not match[1], term, arguments)
        if max(map(abs, literal.cell or (0,))) > MAX_SIDE:
            raise InputError(f"{literal.atom} is beyond any map", f"Sides are at most {MAX_SIDE}.")
        yield literal


# The answer to a user's question about a history, always from a plain solve of all of it.

Cell = tuple[int, int]

KNOWN, POSSIBLE, IMPOSSIBLE = "known", "possible", "impossible"
BINDINGS, WORLDS, IMPOSSIBLE_ASSUMPTION = "bindings", "worlds", "impossible-assumption"

_DECLARED = "#defined __belief/1. #defined __about/1. #defined __drawn/1. #defined __answer/1.\n"


class Example(TypedDict):
    """One world that fits, as far as it bears on a question."""

    title: str
    things: dict[str, list[list[Any]]]  # For each term, its arguments wherever it holds.


class Answer(Citations):
    """What `ask --json` prints."""

    step: int
    query: str
    assume: str
    verdict: str
    summary: str
    known: list[dict[str, Any]]  # Bindings of the variables.
    possible: list[dict[str, Any]]  # These include the known ones.
    worlds: list[Example]
    more_worlds: bool  # Whether `--worlds` left any out.


class Inquiry(ABC):
    """One game's side of a question. Each term that its rules show counts as `__belief(Term)`."""

    step: int
    encodings: Encodings
    facts: Sequence[Atom]
    terms: Mapping[str, int]  # Each with its number of arguments.
    things: Sequence[str]  # The terms that make a layout.
    cells: Collection[Cell]  # What variables range over.
    frontier: Collection[Cell]
    scope = ""  # A sentence, if `cells` are not all that there are.
    glue: Source  # Rules for any terms that are not shown, and for the cells under `__about/1`.

    @abstractmethod
    def prove(self, sources: Sequence[Source], centre: Cell) -> Citations | None:
        """Return the least of the history that, with these further rules, leaves no world."""

    @abstractmethod
    def draw(self, world: Example, centre: Cell | None) -> Picture:
        """Draw a world, around a cell if one is in question."""


def answer(
    inquiry: Inquiry, query: str | None, assume: Sequence[str] = (), worlds: int = 0
) -> tuple[Answer, list[Picture]]:
    """Return the answer, and a picture of each world in it."""
    asked = [] if query is None and worlds else read_query(query, inquiry.terms)
    assumed = [literal for text in assume for literal in read_query(text, inquiry.terms)]
    for literal in (each for each in assumed if each.variables):
        raise InputError(f"the assumption {literal} has a variable", "Name a cell.")
    question = _Question(inquiry, asked, assumed)
    reply = question.settle(worlds)
    return reply, [inquiry.draw(world, question.centre) for world in reply["worlds"]]


class _Question:
    """A query and its assumptions, as rules."""

    def __init__(
        self, inquiry: Inquiry, asked: list[QueryLiteral], assumed: list[QueryLiteral]
    ) -> None:
        self._inquiry, self._asked, self._assumed = inquiry, asked, assumed
        self._variables = list(dict.fromkeys(v for each in asked for v in each.variables))
        self._named = [each.cell for each in (*asked, *assumed) if each.cell]
        self.centre = next(iter(self._named), None)

    def settle(self, most_worlds: int) -> Answer:
        query, assume = (", ".join(map(str, each)) for each in (self._asked, self._assumed))
        reply = Answer(
            step=self._inquiry.step,
            query=query,
            assume=assume,
            verdict=WORLDS,
            summary="",
            known=[],
            possible=[],
            observations=[],
            given=[],
            rules=[],
            worlds=[],
            more_worlds=False,
        )
        found = self._program("#show __answer/1.").consequences()
        if found is None:
            summary = f"No world fits both the history and the assumption: {assume}."
            reply["verdict"], reply["summary"] = IMPOSSIBLE_ASSUMPTION, summary
            self._prove(reply, "")
            return reply
        sentences = [f"Assuming {assume}:"] * bool(assume)
        if self._variables:
            reply["verdict"] = BINDINGS
            reply["known"], reply["possible"] = map(self._bindings, (found.cautious, found.brave))
            counts = f"{len(reply['known'])} known, and {len(reply['possible'])} possible in all"
            sentences += [f"{query}: {counts}.", self._inquiry.scope]
        elif found.cautious and query:
            reply["verdict"] = KNOWN
            sentences.append(f"{query} is known.")
            self._prove(reply, ":- __answer(()).")
        elif not found.brave:
            reply["verdict"] = IMPOSSIBLE
            sentences.append(f"{query} is impossible.")
            self._prove(reply, ":- not __answer(()).")
        elif query:
            reply["verdict"] = POSSIBLE
            sentences.append(f"{query} is possible, and not known.")
            reply["worlds"] = [] if most_worlds else [self._example(True), self._example(False)]
        if most_worlds:
            sentences.append(self._layouts(reply, most_worlds))
        reply["summary"] = " ".join(filter(None, sentences))
        return reply

    def _bindings(self, atoms: Iterable[Atom]) -> list[dict[str, Any]]:
        rows = sorted((values for _, values in atoms), key=_order)
        return [dict(zip(self._variables, values, strict=True)) for values in rows]

    def _prove(self, reply: Citations, denial: str) -> None:
        if proof := self._inquiry.prove(self._sources(denial, ()), self.centre or (0, 0)):
            reply["observations"], reply["given"] = proof["observations"], proof["given"]
            reply["rules"] = proof["rules"]

    def _example(self, holds: bool) -> Example:
        """Return a world for one side, with as few things as it can have."""
        terms = dict.fromkeys([*self._inquiry.things, *(each.term for each in self._asked)])
        rules = f":- {'not ' * holds}__answer(()).\n{self._showing(terms)}"
        fewest = (
            f"#minimize {{ 1,{a} : __belief({a}) }}." for a in self._atoms(self._inquiry.things)
        )
        cells = [*self._inquiry.cells, *self._named]
        program = self._program(rules + "\n".join(fewest), cells, ["--opt-strategy=usc"])
        if (atoms := program.solve(seconds=SOLVE_SECONDS).atoms) is None:
            raise too_slow()
        return _world(f"It {'holds' if holds else 'does not'}", terms, atoms)

    def _layouts(self, reply: Answer, most: int) -> str:
        """Add the distinct layouts of the frontier, in the query's own terms if it has any."""
        terms = list(dict.fromkeys(each.term for each in self._asked)) or self._inquiry.things
        program = self._program(self._showing(terms), self._inquiry.frontier, ["--project=show"])
        found = program.answer_sets(most + 1)
        ordered = sorted(found[:most], key=lambda atoms: (len(atoms), sorted(map(_order, atoms))))
        reply["worlds"] = [_world(f"World {n}", terms, each) for n, each in enumerate(ordered, 1)]
        reply["more_worlds"] = len(found) > most
        count = f"More than {most}" if reply["more_worlds"] else len(found)
        return f"{count} layout{'s' * (count != 1)} of {join(terms)} on the frontier can fit."

    def _atoms(self, terms: Iterable[str]) -> list[str]:
        further = {t: (f"V{n}" for n in range(2, self._inquiry.terms[t])) for t in terms}
        return [f"{term}({','.join(['X', 'Y', *rest])})" for term, rest in further.items()]

    def _showing(self, terms: Iterable[str]) -> str:
        return "".join(f"#show {a} : __belief({a}), __drawn((X,Y)).\n" for a in self._atoms(terms))

    def _program(
        self, rules: str, drawn: Collection[Cell] = (), options: Sequence[str] = ()
    ) -> Program:
        own = map(as_beliefs, self._inquiry.encodings.sources)
        sources = [*own, *self._sources(f"#show.\n{rules}", drawn)]
        try:
            return Program(sources, self._inquiry.facts, options)
        except Runaway:
            if not self._variables:
                raise
            # The reasoner has already ground the rules with this history, so they are not at fault.
            cause = f"the query's {len(self._variables)} variables have too many combinations"
            raise InputError(cause, "Name some of the cells, or ask in parts.") from None

    def _sources(self, rules: str, drawn: Collection[Cell]) -> list[Source]:
        about = {*self._named, *drawn, *(self._inquiry.cells if self._variables else ())}
        facts: list[Atom] = [("__about", cell) for cell in sorted(about)]
        facts += [("__drawn", cell) for cell in sorted(drawn)]
        facts += [("__asks", each.term) for each in (*self._asked, *self._assumed)]
        body = [_believed(each) for each in self._asked]
        body += ["__about(({},{}))".format(*each.arguments) for each in self._asked]
        values = "".join(f"{variable}," for variable in self._variables)
        lines = [f"__answer(({values})) :- {', '.join(body)}."]
        lines += [f":- {_believed(each._replace(holds=not each.holds))}." for each in self._assumed]
        text = _DECLARED + format_facts(facts) + "\n".join([*lines, rules])
        # Only variables can make a query so large that its grounding needs limits.
        return [self._inquiry.glue, Source("the query", text, is_verified=not self._variables)]


def _believed(literal: QueryLiteral) -> str:
    return f"{'not ' * (not literal.holds)}__belief({literal.atom})"


def _order(values: Sequence[Any]) -> list[tuple[bool, Any]]:
    return [(False, v) if isinstance(v, int) else (True, str(v)) for v in values]


def _world(title: str, terms: Iterable[str], atoms: Collection[Atom]) -> Example:
    ordered = sorted(atoms, key=_order)
    return {"title": title, "things": {t: [[*a[1:]] for a in ordered if a[0] == t] for t in terms}}
