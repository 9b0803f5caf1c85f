% What the two caves with pits share. Solve it with grid.lp, cave.lp, sides.lp, one of
% gun_cave.lp and textbook.lp, and the facts of a history.
%
% Input   the history's facts, listed in cave.lp, and
%         fenced(C)   from sides.lp: C is outside the cave, whatever the hazards are
% Output  map terms, as (X,Y)
%         brave:      wumpus, pit, and lair (where the wumpus is or died)
%         cautious:   safe, stench, breeze, glitter, visited, wall

#defined fenced/1.

% Generate: any number of pits. A room may hold a pit, the wumpus and the gold at once.
{ pit(C) } :- cell(C).

% Define
trap(C) :- pit(C).
thing(glitter).

smelly(C) :- lair(C), cell(C).
smelly(N) :- lair(C), beside(C,N).
breezy(N) :- pit(C), beside(C,N).

% The stench outlasts the wumpus.
sense(stench; breeze).
sensed(stench,C,T) :- asked(stench,C,T), smelly(C).
sensed(breeze,C,T) :- asked(breeze,C,T), breezy(C).

% Test
broken(one_of_each) :- thing(I), 2 { held(I,C) }.

% Display: a cell that may prove to be a wall is safe if it can hold no hazard.
#show.
#show wumpus(X,Y) : wumpus((X,Y)).
#show pit(X,Y) : pit((X,Y)).
#show lair(X,Y) : lair((X,Y)).
#show safe(X,Y) : cell((X,Y)), not pit((X,Y)), not wumpus((X,Y)), not fenced((X,Y)).
#show stench(X,Y) : smelly((X,Y)), not fenced((X,Y)).
#show breeze(X,Y) : breezy((X,Y)), not fenced((X,Y)).
#show glitter(X,Y) : lying(glitter,(X,Y)).
#show visited(X,Y) : visited((X,Y)).
#show wall(X,Y) : wall((X,Y)), cell((X,Y)).
