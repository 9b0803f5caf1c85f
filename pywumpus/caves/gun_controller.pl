% The gun cave's controller, with the calls of the course's wumpus.pl.
%
% reset          a new world. reset(Seed) or reset(Scenario) chooses one, which lasts until an action
% show           a picture of it
% do(Action)     forward, turn(left), turn(right), shoot, pickup(gold) or pickup(gun)
% glitter, breeze, stench, see_gun, bump, scream, score(N)

:- module(wumpus, [reset/0, reset/1, show/0, do/1]).

:- include('../outside/controller').

% Facts of the program's own module, since it may well declare them dynamic itself.
:- dynamic(user:(glitter/0, breeze/0, stench/0, see_gun/0, bump/0, scream/0, score/1)).

reset :- reset('').
reset(Seed) :- integer(Seed), !, updating(pywumpus_open('', Seed)).
reset(Scenario) :- updating(pywumpus_open(Scenario, none)).

show :- pywumpus_tell([show]).

do(Action) :- updating(pywumpus_tell([act, Action])).

updating(Request) :-
    call(Request),
    forall(member(Fact, [glitter, breeze, stench, see_gun, bump, scream, score(_)]),
           retractall(user:Fact)),
    forall(pywumpus_knows(Fact), assertz(user:Fact)).

pywumpus_game('gun-cave').

pywumpus_begin :- reset.

pywumpus_entry(Program, _, Steps, go(Steps)) :- current_predicate(Program:go/1).
pywumpus_entry(Program, _, _, go) :- current_predicate(Program:go/0).
pywumpus_entry(Program, _, _, wumpus:steps(Program:decide, Program:Do)) :-
    current_predicate(Program:decide/1),
    ( current_predicate(Program:my_do/1) -> Do = my_do ; Do = do ).

steps(Decide, Do) :- once(call(Decide, Action)), call(Do, Action), !, steps(Decide, Do).
steps(_, _).
