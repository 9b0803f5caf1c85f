% A sound agent that makes only the plain deductions. Tests plant faults in it by replacing text.

:- dynamic current/3, hasarrow/0, visited/2, wall/2, stench/2, tingle/2, glitter/2.

reborn :- forget, retractall(hasarrow), assertz(hasarrow).
reposition(L) :- forget, sense(L).

forget :-
    retractall(current(_, _, _)), assertz(current(0, 0, rnorth)),
    retractall(visited(_, _)), retractall(wall(_, _)),
    retractall(stench(_, _)), retractall(tingle(_, _)), retractall(glitter(_, _)).

move(_, [on|_]) :- !.
move(A, L) :- act(A, L), !, sense(L).

act(moveforward, [_, _, _, _, on, _]) :- current(X, Y, D), step(D, X, Y, U, V), note(on, wall(U, V)).
act(shoot, [_, _, _, _, _, Scream]) :-
    retractall(hasarrow),
    ( Scream == on -> retractall(stench(_, _)) ; true ).
act(pickup, _).
act(A, _) :- retract(current(X, Y, D)), after(A, X-Y-D, U-V-E), assertz(current(U, V, E)).

sense([_, Stench, Tingle, Glitter, _, _]) :-
    current(X, Y, _), note(on, visited(X, Y)),
    note(Stench, stench(X, Y)), note(Tingle, tingle(X, Y)), note(Glitter, glitter(X, Y)).

note(State, Fact) :- retractall(Fact), ( State == on -> assertz(Fact) ; true ).

step(rnorth, X, Y, X, V) :- V is Y + 1.
step(reast, X, Y, U, Y) :- U is X + 1.
step(rsouth, X, Y, X, V) :- V is Y - 1.
step(rwest, X, Y, U, Y) :- U is X - 1.

right(rnorth, reast). right(reast, rsouth). right(rsouth, rwest). right(rwest, rnorth).

after(moveforward, X-Y-D, U-V-D) :- step(D, X, Y, U, V).
after(turnright, X-Y-D, X-Y-E) :- right(D, E).
after(turnleft, X-Y-D, X-Y-E) :- right(E, D).

frontier(X, Y) :- visited(U, V), step(_, U, V, X, Y), \+ visited(X, Y), \+ wall(X, Y).
suspect(Sign, X, Y) :- forall((step(_, X, Y, U, V), visited(U, V)), call(Sign, U, V)).

wumpus(X, Y) :- frontier(X, Y), suspect(stench, X, Y).
confundus(X, Y) :- frontier(X, Y), suspect(tingle, X, Y).
safe(X, Y) :- visited(X, Y).
safe(X, Y) :- frontier(X, Y), \+ suspect(stench, X, Y), \+ suspect(tingle, X, Y).

explore(L) :- is_list(L), !, current(X, Y, D), stays_safe(L, X-Y-D).
explore(L) :-
    findall(X-Y, (safe(X, Y), \+ visited(X, Y)), Unvisited),
    ( Unvisited == [] -> Goals = [0-0] ; Goals = Unvisited ),
    current(U, V, D), search([U-V-D-[]], [U-V-D], Goals, Backwards), reverse(Backwards, L).

stays_safe([], _).
stays_safe([A|L], Pose) :- after(A, Pose, X-Y-D), once(safe(X, Y)), stays_safe(L, X-Y-D).

search([X-Y-_-Path|_], _, Goals, Path) :- memberchk(X-Y, Goals), !.
search([Pose-Path|Queue], Seen, Goals, Found) :-
    findall(X-Y-D-[A|Path],
            ( after(A, Pose, X-Y-D), \+ memberchk(X-Y-D, Seen),
              once(( visited(X, Y) ; memberchk(X-Y, Goals) )) ),
            Next),
    pairs_keys(Next, Poses), append(Poses, Seen, Seen1), append(Queue, Next, Queue1),
    search(Queue1, Seen1, Goals, Found).
