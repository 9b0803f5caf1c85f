% Makes every observation and rule optional, to find those that a conclusion rests on.
% Assume some _use/1 atoms: if no answer set is left, those items force the conclusion.
%
% Input   _item(N,O)   item N is the observation O, written as a tuple, or is (rule,R)
%         cell(C)      the cells in question, which must not depend on what is used
% Output  _use(N)      item N is taken into account
%
% Shots and pickups are the agent's own doing, so they stay facts. Without the shot, a stench
% that a kill ended would count as evidence of a wumpus elsewhere.

#defined _item/2.

% Generate
{ _use(N) } :- _item(N,_).

% Define
stood(C,T) :- _use(N), _item(N,(stood,C,T)).
on(I,C,T) :- _use(N), _item(N,(on,I,C,T)).
off(I,C,T) :- _use(N), _item(N,(off,I,C,T)).
bumped(C,D,T) :- _use(N), _item(N,(bumped,C,D,T)).
teleported(C,T) :- _use(N), _item(N,(teleported,C,T)).
waived(R) :- _item(N,(rule,R)), not _use(N).

% Display
#show _use/1.
