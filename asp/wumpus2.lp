% Wumpus World II. Solve it with grid.lp, cave.lp and the facts of a history.
%
% Input   the history's facts, listed in cave.lp, and
%         teleported(C,T)  at step T the agent walked into C, and was sent elsewhere
%         trap_count(N)    the agent is told that there are N portals
%         coin_count(N)    and that N coins were left when these facts began
% Output  the lab's map terms, as (X,Y)
%         brave:           wumpus, confundus, and lair (where the wumpus is or died)
%         cautious:        safe, stench, tingle, glitter, visited, wall

#defined teleported/2. #defined trap_count/1. #defined coin_count/1.

% Generate: any number of portals, and perhaps a wumpus that the arrow met out of sight.
{ portal(C) } :- cell(C).
{ lair(beyond) } :- shot(_,_,_).

% Define
trap(C) :- portal(C).
thing(glitter).

% The arrow flies through walls and portals.
struck(T) :- in_line(C,T), lair(C).
struck(T) :- shot(_,_,T), lair(beyond).

smelly(N) :- lair(C), beside(C,N).
tingly(N) :- portal(C), beside(C,N).

sense(stench; tingle).
sensed(stench,C,T) :- asked(stench,C,T), smelly(C), not dead(T).
sensed(tingle,C,T) :- asked(tingle,C,T), tingly(C).

% Test
broken(no_sharing) :- lair(C), portal(C).
broken(no_sharing) :- lair(C), held(glitter,C).
broken(teleport) :- teleported(C,_), not portal(C).

% A count is only an upper bound here, since the rest may lie out of sight.
broken(trap_count) :- trap_count(N), #count { C : portal(C) } > N.
broken(coin_count) :- coin_count(N), #count { C : held(glitter,C) } > N.

% Display
#show.
#show wumpus(X,Y) : wumpus((X,Y)).
#show confundus(X,Y) : portal((X,Y)).
#show lair(X,Y) : lair((X,Y)).
#show safe(X,Y) : safe((X,Y)).
#show stench(X,Y) : smelly((X,Y)), not killed(_), not wall((X,Y)).
#show tingle(X,Y) : tingly((X,Y)), not wall((X,Y)).
#show glitter(X,Y) : lying(glitter,(X,Y)).
#show visited(X,Y) : visited((X,Y)).
#show wall(X,Y) : wall((X,Y)).
