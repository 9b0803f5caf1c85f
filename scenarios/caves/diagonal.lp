% The instances of the CLG planner. The gold is in the far corner. Of each pair of rooms beside the
% diagonal one is safe, and the other holds a wumpus, a pit or both.
deadly(pit; wumpus).  target(wumpus).  prize(gold).
chance(pit,50).  chance(wumpus,50).

at(gold,(W,H)) :- size(W,H).
1 { bad((I,I+1)); bad((I+1,I)) } 1 :- size(W,H), I = 2..W-1, I < H.
1 { at(pit,C); at(wumpus,C) } :- bad(C).

sensed(breeze,C) :- adjacent(C,D), at(pit,D).
sensed(stench,C) :- adjacent(C,D), at(wumpus,D).
