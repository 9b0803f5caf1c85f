% The cave of Russell and Norvig's chapter 7: one wumpus, one gold, and any number of pits.
deadly(pit; wumpus).  target(wumpus).  prize(gold).
chance(pit,20).

room(C) :- cell(C), not start(C).
{ at(pit,C) } :- room(C).
1 { at(wumpus,C) : room(C) } 1.
1 { at(gold,C) : room(C) } 1.

sensed(breeze,C) :- adjacent(C,D), at(pit,D).
sensed(stench,C) :- adjacent(C,D), at(wumpus,D).
sensed(stench,C) :- at(wumpus,C).
