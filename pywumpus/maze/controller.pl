% The money maze's controller, with the calls of the course's MoneyMazeController.
%
% read_maze(File, Seed)      File may be a bundled name. The seed none keeps a drawing's money
% draw_maze
% my_state(Square, Money)    a square is square(X, Y, Status)
% sense(North, South, West, East)
% move(Square), beam(Square), exit       each fails if it is refused, and is charged even so

:- module(controller, [read_maze/2, draw_maze/0, my_state/2, sense/4, move/1, beam/1, exit/0]).

:- include('../outside/controller').

read_maze(File, Seed) :- pywumpus_open(File, Seed).

draw_maze :- in_maze, pywumpus_tell([show]).

my_state(Square, Money) :- in_maze, once(pywumpus_knows(state(Square, Money))).

sense(North, South, West, East) :- act(sense), once(pywumpus_knows(seen(North, South, West, East))).

move(Square) :- coordinates(Square, X, Y), act(move(X, Y)).
beam(Square) :- coordinates(Square, X, Y), act(beam(X, Y)).
exit :- act(exit).

act(Action) :- in_maze, pywumpus_tell([act, Action]), \+ pywumpus_knows(refused).

in_maze :- pywumpus_knows(state(_, _)), !.
in_maze :- pywumpus_error('there is no maze yet. Call read_maze(File, Seed) first.').

coordinates(square(X, Y, _), X, Y) :- integer(X), integer(Y), !.
coordinates(Other, _, _) :-
    format(atom(Why), '~p is not square(X, Y, Status) with two whole numbers', [Other]),
    pywumpus_error(Why).

pywumpus_game('money-maze').

pywumpus_begin.

% The file is only a name, and the seed is the agent's own, so neither gives the maze away.
pywumpus_entry(Program, Seed, _, maze(scenario, Seed)) :- current_predicate(Program:maze/2).
