% Makes every observation and rule optional, to find those that a conclusion rests on.
% Assume some use/1 atoms: if no answer set is left, those items force the conclusion.
%
% Input   item(N,O)   item N is the observation O, written as a tuple, or is (rule,R)
%         cell(C)     the cells in question, which must not depend on what is used
% Output  use(N)      item N is taken into account
%
% Shots and pickups are the agent's own doing, so they stay facts. Without the shot, a stench
% that a kill ended would count as evidence of a wumpus elsewhere.

% Generate
{ use(N) } :- item(N,_).

% Define
stood(C,T) :- use(N), item(N,(stood,C,T)).
on(I,C,T) :- use(N), item(N,(on,I,C,T)).
off(I,C,T) :- use(N), item(N,(off,I,C,T)).
bumped(C,D,T) :- use(N), item(N,(bumped,C,D,T)).
teleported(C,T) :- use(N), item(N,(teleported,C,T)).
waived(R) :- item(N,(rule,R)), not use(N).
