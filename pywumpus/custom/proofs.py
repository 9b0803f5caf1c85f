"""Minimal proofs in a custom cave, which cite the user's own rules by file and line."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from pywumpus.caves.grid import COMPASS, Cell, distance
from pywumpus.caves.vocabulary import GLITTER, SCREAM
from pywumpus.core.caches import cached
from pywumpus.core.errors import Contradiction, InputError
from pywumpus.core.scene import Picture
from pywumpus.core.wording import Cells, join, listed, name
from pywumpus.custom.board import (
    AT,
    DANGER,
    HARM,
    SENSED,
    STAYS,
    THERE,
    Claim,
    WaivedBoard,
    board_for,
)
from pywumpus.custom.drawing import draw_example
from pywumpus.custom.history import AgentState, CustomHistory, CustomStep
from pywumpus.custom.rules import STATED, Setting, as_cited
from pywumpus.logic.encodings import OwnRule, waivable
from pywumpus.logic.reasoner import Citations, Cited, Clash, Explanation
from pywumpus.logic.solver import Atom, GroundSolver, Source
from pywumpus.logic.syntax import FUNCTION, ParsedRule, Term

# Which of a user's rules a proof in a custom cave cites.
#
# The cited rules and observations force the conclusion wherever the other rules might put things.
# Alone, they also have an answer set, so that plain clingo confirms the proof.

_LOCATED = ((AT, 2), (SENSED, 2))


class ProofBoard(WaivedBoard):
    """A board on which a waived rule for a kind or a sense leaves it free in every cell.

    clingo grounds no atom for a cell that a rule leaves out. Without this freedom, a proof could
    rest on that silently.
    """

    def __init__(
        self, setting: Setting, shot_facts: Sequence[Atom], extra: Sequence[Source] = ()
    ) -> None:
        self._constants = setting.constants()
        own = waivable(setting.encodings, (), "__waived")[1]
        rules = [rule for _, rule in setting.rules() if rule.statement.kind == "Rule"]
        externals = [(f, rule) for f, rule in setting.rules() if rule.statement.kind == "External"]
        # The rules of an edited file of `asp/` come first. An `#external` is never waived.
        first = len(own) - len(rules)
        self._parsed = dict(enumerate([*rules, *(rule for _, rule in externals)], first))
        self._cited = [*own, *(as_cited(file, rule.statement) for file, rule in externals)]
        # A further rule would cancel an `#external`, so such a predicate is cited whole.
        fixed = {atom.signature for _, rule in externals for atom in rule.defines()} & {*STATED}
        self._free = {*_LOCATED} - fixed
        self._always = {
            number
            for number, rule in self._parsed.items()
            if any(atom.signature in fixed for atom in rule.defines())
        }
        self._needs = {number: set(self._definers(rule)) for number, rule in self._parsed.items()}
        freedom = "\n".join(self._freedom(setting, len(own)))
        super().__init__(setting, shot_facts, [*extra, Source("proof", freedom, is_verified=True)])

    def prove(
        self, observed: Sequence[Claim], denial: Sequence[Claim]
    ) -> tuple[list[Claim], list[OwnRule]] | None:
        """Return the observations and the rules that leave no layout with `denial`, if any do."""
        found = self.clash(observed, denial)
        if found is None:
            return None
        claims, core = found
        numbers = self._with_definitions(self._with_enough_for(claims, core))
        rules = [self._cited[number] for number in numbers]
        words = set(re.findall(r"[\w']+", " ".join(rule.text for rule in rules)))
        if words & self._constants.keys():
            rules += self._constants.values()  # All, since one may be defined by another.
        return claims, sorted(rules, key=_place)

    def _with_enough_for(self, claims: Sequence[Claim], core: Collection[int]) -> set[int]:
        """Add the rules without which the claims could not hold, such as the choice of a pit."""

        def suffice(numbers: Collection[int]) -> bool:
            return self.allows(claims, self._with_definitions(numbers))

        kept = set(range(len(self.own_rules)))
        if suffice(core) or not suffice(kept):  # No rules suffice for a contradiction.
            return set(core)
        for number in sorted(kept - {*core}, reverse=True):
            if suffice(kept - {number}):
                kept.remove(number)
        return kept

    def _with_definitions(self, numbers: Iterable[int]) -> list[int]:
        """Add the rules that define the user's own predicates in some rules, and so on."""
        found, pending = set(), [*numbers, *self._always]
        while pending:
            if (number := pending.pop()) not in found:
                found.add(number)
                pending += self._needs.get(number, ())
        return sorted(found)

    def _definers(self, rule: ParsedRule) -> Iterator[int]:
        read = [
            a for literal in rule.reads() for a in literal.atoms if a.signature not in self._free
        ]
        for number, other in self._parsed.items():
            if any(self._may_match(head, atom) for head in other.defines() for atom in read):
                yield number

    def _may_match(self, one: Term, other: Term) -> bool:
        if any(term.kind != FUNCTION or term.text in self._constants for term in (one, other)):
            return True
        pairs = zip(one.arguments, other.arguments, strict=False)
        return one.signature == other.signature and all(self._may_match(*pair) for pair in pairs)

    def _freedom(self, setting: Setting, count: int) -> Iterator[str]:
        board = board_for(setting, ())
        for number, rule in self._parsed.items():
            for atom in rule.defines():
                if atom.signature not in self._free:
                    continue
                term = atom.arguments[0]
                names = board.kinds if atom.name == AT else board.indicators
                if not term.variables():
                    names = [term.text]
                elif term.kind == FUNCTION:  # Such as mines(N).
                    names = [name for name in names if name.startswith(f"{term.name}(")]
                for each in names:
                    body = f"cell(C), __waived({number}), __waived({count})"
                    yield f"{{ {atom.name}({each},C) }} :- {body}."


@cached(2)
def proof_board(setting: Setting, shot_facts: tuple[Atom, ...]) -> ProofBoard:
    return ProofBoard(setting, shot_facts)


def _place(rule: OwnRule) -> tuple[str, int]:
    file, _, line = rule.name.rpartition(":")
    return file, int(line)


# Minimal proofs in a custom cave, which cite the user's own rules by file and line.


def refute(
    history: CustomHistory,
    denial: Sequence[Claim],
    centre: Cell,
    board: ProofBoard | None = None,
    move: CustomStep | None = None,
) -> Citations | None:
    """Return what leaves no layout in which `denial` holds, or None if there is such a layout."""
    state, steps = history.state, history.observations
    if move:
        state, steps = move.state, steps | dict.fromkeys(move.claims, move.state.step)
    board = board or proof_board(history.setting, history.shot_facts(state))
    # The last are dropped first, so what is kept is near and early.
    nearby = sorted(
        steps, key=lambda claim: (distance(claim.cell, centre), not claim.holds, steps[claim])
    )
    found = board.prove(nearby, denial)
    if found is None:
        return None
    observations = [_cited(claim, steps[claim], state) for claim in found[0]]
    return {
        "observations": sorted(observations, key=lambda cited: cited["step"]),
        "given": [
            {"step": step, "text": f"shot {COMPASS[facing]} from {name(cell)}"}
            for step, (cell, facing) in state.shots
        ],
        "rules": [{"name": place, "text": text} for place, text in found[1]],
    }


def in_brief(citations: Citations) -> str:
    cited = sorted([*citations["given"], *citations["observations"]], key=lambda c: c["step"])
    words = [f"{seen['text']} (step {seen['step']})" for seen in cited]
    return "; ".join([*words, *(rule["name"] for rule in citations["rules"])])


def explain_clash(history: CustomHistory, move: CustomStep) -> Contradiction:
    citations = refute(history, [], move.state.pose.cell, move=move)
    if citations is None:
        return Contradiction(move.state.step, "no layout fits it")
    clash = Clash(move.state.step, f"no layout fits all of: {in_brief(citations)}")
    clash.citations = citations
    return clash


def prove_cell(history: CustomHistory, cell: Cell) -> tuple[str, str, Citations] | None:
    """Return a verdict on a cell, a sentence and a proof; or None if nobody can tell."""
    harm, where = _harm(history, cell), name(cell)
    if proof := refute(history, [harm], cell):
        return "safe", f"{where} is safe.", proof
    kinds = list(board_for(history.setting, history.shot_facts(history.state)).at(DANGER, cell))
    for kind in kinds:
        if proof := refute(history, [Claim(DANGER, cell, kind, holds=False)], cell):
            return kind, f"{where} must hold: {kind}.", proof
    proof = refute(history, [harm._replace(holds=False)], cell)
    return proof and ("hazard", f"{where} must hold a hazard: {join(kinds, 'or')}.", proof)


def explain_cell(history: CustomHistory, cell: Cell) -> tuple[Explanation, Sequence[Picture]]:
    """Return a proof of what is known about a cell, or two layouts that disagree about it."""
    if not history.setting.has(cell):
        remedy = "Name one from (1,1) to ({},{}).".format(*history.setting.size)
        raise InputError(f"{name(cell)} is not on the board", remedy)
    worlds, pictures, proved = [], [], prove_cell(history, cell)
    if proved is None:
        summary = f"Nobody can tell whether {name(cell)} is safe: both layouts fit the history."
        proved = "unknown", summary, {"observations": [], "given": [], "rules": []}
        for holds, title in ((True, "holds a hazard"), (False, "holds none")):
            worlds.append(_example(history, _harm(history, cell)._replace(holds=holds)))
            pictures.append(draw_example(history, worlds[-1], f"{name(cell)} {title}"))
    verdict, summary, citations = proved
    step = history.state.step
    return Explanation(
        step=step, cell=[*cell], verdict=verdict, summary=summary, **citations, worlds=worlds
    ), pictures


def _harm(history: CustomHistory, cell: Cell) -> Claim:
    return Claim(HARM, cell, str(len(history.state.shots)))


def _example(history: CustomHistory, claim: Claim) -> dict[str, Cells]:
    """Return a layout that fits the history and a claim, with nothing to spare."""
    board = board_for(history.setting, history.shot_facts(history.state))
    things: Mapping[Claim, int] = {
        each: atom
        for each, atom in board.claims(THERE, STAYS)
        if (each.predicate == STAYS) == (each.cell in history.emptied)
    }
    solver = GroundSolver(board.ground.rules, things.values(), [-a for a in things.values()])
    atoms = solver.solve(list(map(board.literal, [*history.observations, claim])))[0] or set()
    found = [each for each, atom in things.items() if atom in atoms]
    return {kind: listed(each.cell for each in found if each.term == kind) for kind in board.kinds}


def _cited(claim: Claim, step: int, state: AgentState) -> Cited:
    predicate, cell, term, holds = claim
    if predicate == HARM:
        return {
            "step": step,
            "kind": "stood",
            "cell": list(cell),
            "indicator": None,
            "text": f"stood unharmed in {name(cell)}",
        }
    if predicate == SCREAM:
        cell = state.shots[int(term) - 1].pose.cell
    indicator = term if predicate == SENSED else GLITTER if predicate == GLITTER else SCREAM
    text = f"{'' if holds else 'no '}{indicator} at {name(cell)}"
    kind = "on" if holds else "off"
    return {"step": step, "kind": kind, "cell": list(cell), "indicator": indicator, "text": text}
