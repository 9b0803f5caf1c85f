% A first agent for Wumpus World II, to copy and improve.
%
%     pywumpus run --agent Agent.pl --steps
%     pywumpus grade Agent.pl
%
% It maps the cave and goes home, and it never takes a risk. But it turns back at every stench and
% tingle, since may_hold/3 concludes nothing from them, and it does not test a plan that it is
% given. Begin there. The driver itself orders a pickup on a glitter.
%
% A percept is [Confounded, Stench, Tingle, Glitter, Bump, Scream], each on or off.

:- dynamic current/3, hasarrow/0, visited/2, wall/2, stench/2, tingle/2, glitter/2.

% A new game.
reborn :- new_map, set(on, hasarrow).

% A new map: at the start, and after a portal.
reposition(Percept) :- new_map, sense(Percept).

new_map :-
    forall(member(Fact, [visited(_, _), wall(_, _), stench(_, _), tingle(_, _), glitter(_, _)]),
           retractall(Fact)),
    place(pose(0, 0, rnorth)).

% Action was done, and Percept followed.
move(_, [on|Rest]) :- !, reposition([on|Rest]).
move(Action, Percept) :- once(effect(Action, Percept)), sense(Percept).

effect(moveforward, [_, _, _, _, on, _]) :-
    current(X, Y, D), ahead(D, X, Y, WallX, WallY), set(on, wall(WallX, WallY)).
effect(shoot, [_, _, _, _, _, on]) :- set(off, hasarrow), set(off, stench(_, _)).
effect(shoot, _) :- set(off, hasarrow).
effect(pickup, _).
effect(Action, _) :- current(X, Y, D), result(Action, pose(X, Y, D), Pose), place(Pose).

sense([_, Stench, Tingle, Glitter, _, _]) :-
    current(X, Y, _),
    set(on, visited(X, Y)),
    set(Stench, stench(X, Y)),
    set(Tingle, tingle(X, Y)),
    set(Glitter, glitter(X, Y)).

set(on, Fact) :- retractall(Fact), assertz(Fact).
set(off, Fact) :- retractall(Fact).

place(pose(X, Y, D)) :- retractall(current(_, _, _)), assertz(current(X, Y, D)).

% Geometry

ahead(D, X, Y, NextX, NextY) :-
    member(D-DX-DY, [rnorth-0-1, reast-1-0, rsouth-0-(-1), rwest-(-1)-0]),
    NextX is X + DX,
    NextY is Y + DY.

clockwise(D, Next) :- nextto(D, Next, [rnorth, reast, rsouth, rwest, rnorth]).

result(moveforward, pose(X, Y, D), pose(NextX, NextY, D)) :- ahead(D, X, Y, NextX, NextY).
result(turnleft, pose(X, Y, D), pose(X, Y, Next)) :- clockwise(Next, D).
result(turnright, pose(X, Y, D), pose(X, Y, Next)) :- clockwise(D, Next).

% Inference

% (X,Y) is beside a cell of which Term holds, and nothing else is known of it.
unknown_beside(Term, X, Y) :-
    call(Term, NearX, NearY), ahead(_, NearX, NearY, X, Y), \+ visited(X, Y), \+ wall(X, Y).

% (X,Y) may hold the hazard that gives off Sign.
% Your turn: this blames every cell beside a sign, even one that another percept clears.
may_hold(Sign, X, Y) :- unknown_beside(Sign, X, Y).

wumpus(X, Y) :- may_hold(stench, X, Y).
confundus(X, Y) :- may_hold(tingle, X, Y).

safe(X, Y) :- visited(X, Y).
safe(X, Y) :- unknown_beside(visited, X, Y), \+ wumpus(X, Y), \+ confundus(X, Y).

% Planning

% Plan leads to a safe unvisited cell, or else home.
% Your turn: given a Plan, this accepts only its own, though others are as good.
explore(Plan) :-
    findall(X-Y, ( safe(X, Y), \+ visited(X, Y) ), Cells),
    ( Cells = [_|_] -> Goals = Cells ; Goals = [0-0] ),
    current(HereX, HereY, D),
    Start = pose(HereX, HereY, D),
    breadth_first([Start-[]], [Start], Goals, Found),
    Plan = Found.

% The queue holds each pose with the actions that reach it, last first.
breadth_first([pose(X, Y, _)-Actions|_], _, Goals, Plan) :-
    memberchk(X-Y, Goals), !,
    reverse(Actions, Plan).
breadth_first([Pose-Actions|Waiting], Seen, Goals, Plan) :-
    findall(Next-[Action|Actions], way_on(Pose, Seen, Goals, Action, Next), Reached),
    pairs_keys(Reached, Poses),
    append(Seen, Poses, NowSeen),
    append(Waiting, Reached, Queue),
    breadth_first(Queue, NowSeen, Goals, Plan).

way_on(Pose, Seen, Goals, Action, pose(X, Y, D)) :-
    result(Action, Pose, pose(X, Y, D)),
    \+ memberchk(pose(X, Y, D), Seen),
    ( visited(X, Y) -> true ; memberchk(X-Y, Goals) ).
