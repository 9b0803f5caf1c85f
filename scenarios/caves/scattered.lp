% The caves of Bonet and Geffner (JAIR 2014). No count is known, and the first corner is clear.
deadly(pit; wumpus).  prize(gold).
chance(pit,2).  chance(wumpus,2).  chance(gold,1).

room((X,Y)) :- cell((X,Y)), X + Y > 3, (X,Y) != (2,2).
{ at(pit,C); at(wumpus,C); at(gold,C) } 1 :- room(C).

sensed(breeze,C) :- adjacent(C,D), at(pit,D).
sensed(stench,C) :- adjacent(C,D), at(wumpus,D).
