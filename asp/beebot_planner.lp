% Least-cost plans for BeeBot. Solve it with beebot.lp and the facts of a level, without do/2.
%
% Input   horizon(H)     a plan has at most H moves; its spins do not count
% Output  step(N,M,T)    spin clockwise N times, then move: forward, reverse or stay
%
% Every move costs at least 10 tenths, so a plan that costs C is the best of all once no plan
% within a horizon of C / 10 is cheaper.

time(1..H) :- horizon(H).

% Generate: a move at each step until the level is solved.
{ step(0..5,(forward;reverse),T) } = 1 :- time(T), not rest(T).
{ rest(T) } :- time(T).
step(0,stay,T) :- rest(T).

% Test
:- rest(T), not solved(T-1).
:- solved(T-1), time(T), not rest(T).
:- horizon(H), not solved(H).
:- fault(_,_).

% These follow from the rules, but spare the solver from finding that out.
:- time(T), #count { C : bee(C,T) } != 1.
:- time(T), #count { D : facing(D,T) } != 1.
:- time(T), widget(W,_), #count { C : centre(W,C,T) } != 1.
:- time(T), widget(W,_), #count { O : lies(W,O,T) } != 1.

#minimize { Tenths,For,T : cost(For,Tenths,T) }.

% Display
#show step/3.
