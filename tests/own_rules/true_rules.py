"""Random rules, and plain clingo's word on whether they are true of a whole world."""

import clingo

from pywumpus.caves.grid import neighbours

# {a} and {b} are terms, {n} is a small number, and {own} is a fresh name.
# {c} and {d} are any cells, and {room} is one that is no wall.
_FORMS = [
    ":- {n} {{ {a}(C) }}.",
    ":- not {n} {{ {a}(C) }}.",
    ":- not {{ {a}(C) }} {n}.",
    ":- #count {{ C : {a}(C) }} != {n}.",
    ":- N = #count {{ C : {a}(C) }}, N > {n}.",
    ":- N = #count {{ C : {a}(C) }}, N < {n}.",
    ":- N = #count {{ C : {a}(C) }}, M = #count {{ C : {b}(C) }}, N - M {op} {n}.",
    ":- N = #count {{ C : {a}(C) }}, not 0 <= 2*N <= {n}.",
    ":- M = #min {{ X : {a}((X,Y)) }}, M {op} {n}.",
    ":- #count {{ C : cell(C), not {a}(C) }} > {n}+6.",
    ":- #max {{ X : {a}((X,Y)) }} {op} {n}.",
    ":- #sum {{ X,Y : {a}((X,Y)) }} {op} {n}.",
    ":- {a}({c}).",
    ":- not {a}({c}).",
    ":- not {a}({c}), not {b}({d}).",
    ":- {a}({c}), not {b}({d}).",
    "{a}({room}) :- cell({room}).",
    "{a}({c}); {b}({d}).",
    "1 {{ {a}({c}); {b}({d}) }} 1.",
    ":- not {a}(_).",
    ":- {a}((X,Y)), X = Y+{n}.",
    ":- {a}(C), {b}(C).",
    ":- {a}(C), not {b}(C).",
    ":- {a}((X,Y)), {b}((X+1,Y+1)).",
    ":- {a}((X,Y)), not {b}((X+1,Y+1)).",
    ":- {a}((X,Y)), not {b}((X+1,Y)), not {b}((X-1,Y)).",
    ":- {a}((X,Y)), not {b}((Y,X)).",
    "{b}((Y,X)) :- {a}((X,Y)).",
    ":- {a}((X,Y)), not {b}((X,_)).",
    "{own}(X) :- {a}((X,_)). :- {b}((X,_)), not {own}(X).",
    "{own} :- {a}(C). :- not {own}.",
    "{own}(C) :- cell(C), not {a}(C). :- {b}(C), not {own}(C).",
    "{own}(C) :- {a}(C). {own}(C) :- {b}(C). :- {n} {{ {own}(C) }}.",
    "{{ {own} }}. :- {own}, {a}({c}). :- not {own}, not {b}({d}).",
]
_CAVE_FORMS = [
    ":- {a}(C), beside(C,N), {b}(N).",
    ":- {a}(C), not 1 {{ {b}(N) : beside(C,N) }}.",
    ":- {a}(C), {b}(N) : beside(C,N).",
    ":- cell(C), {n} {{ {a}(N) : beside(C,N) }}.",
    "{own}(N) :- {a}(C), beside(C,N). :- {b}(C), not {own}(C).",
    "{own}({room}). {own}(N) :- {own}(C), beside(C,N), safe(N). :- {b}(C), not {own}(C).",
]


def cave_terms(world, frame):
    """Return where each term holds in the whole cave, in the coordinates of `frame`."""
    layout = world.layout
    # The walls go on for ever, so a few rings of them stand for the rest.
    area = [(x, y) for x in range(-9, layout.width + 9) for y in range(-9, layout.height + 9)]
    rooms = set(filter(layout.is_floor, area))
    alive = {world.wumpus} - {None}
    terms = {
        "cell": rooms,
        "wall": set(area) - rooms,
        world.cave.trap: layout.traps,
        "trap": layout.traps,
        "lair": {layout.wumpus},
        "wumpus": alive,
        "safe": rooms - layout.traps - alive,
    }
    return {term: set(map(frame, cells)) for term, cells in terms.items()}


def maze_terms(world):
    layout = world.layout
    area = {(x, y) for x in range(-9, layout.width + 9) for y in range(-9, layout.height + 9)}
    dealt = {square for square, amount in world.dealt.items() if amount}
    return {
        "cell": area,
        "square": set(layout.squares),
        "wall": area - set(layout.squares),
        "dealt": dealt,
        "money": dealt - world.been_there,
    }


def is_true(rules, terms):
    """Tell whether the rules have an answer set in which each term holds just where it does."""
    lines = [rules]
    for term, cells in terms.items():
        lines += [f"{term}({cell}). really({term},{cell})." for cell in cells]
        lines.append(f":- {term}(C), not really({term},C).")
    if "trap" in terms:
        lines.append("place(C) :- cell(C). place(C) :- wall(C).")
        lines.append("beside((X,Y),(X+1,Y; X-1,Y; X,Y+1; X,Y-1)) :- place((X,Y)).")
    control = clingo.Control(["--warn=none"])
    control.add("\n".join(lines))
    control.ground()
    return control.solve().satisfiable


def draw_true_rules(random, terms, how_many):
    forms = _FORMS + _CAVE_FORMS if "trap" in terms else _FORMS
    names = sorted(terms.keys() - {"cell"})
    rooms = terms.get("square", terms["cell"])
    cells = sorted({near for room in rooms for near in (room, *neighbours(room))})
    found = []
    while len(found) < how_many:
        form = random.choice(forms)
        for _ in range(8):  # Several tries give the forms that are rarely true their turn too.
            rule = form.format(
                a=random.choice(names),
                b=random.choice(names),
                c=random.choice(cells),
                d=random.choice(cells),
                room=random.choice(sorted(rooms)),
                n=random.randint(0, 4),
                op=random.choice(["<", ">", "!="]),
                own=f"own{len(found)}",
            )
            if is_true(rule, terms):
                found.append(rule)
                break
    return found
