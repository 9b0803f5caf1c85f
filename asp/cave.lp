% What all caves share: a wumpus, traps, things to pick up, and senses that never lie.
% One answer set is one world that fits the history. A game's own file adds the rest.
%
% Input, from the history. T is a step, and I an indicator such as stench.
%         stood(C,T)       the agent stood in C, and came to no harm
%         on(I,C,T)        there, indicator I was on
%         off(I,C,T)       there, indicator I was off
%         bumped(C,D,T)    going in direction D, the agent bumped into C
%         shot(C,D,T)      it fired from C in direction D
%         picked(I,C,T)    it picked up the thing that indicator I showed in C
%         slain(T)         the wumpus died at step T, in a place that these facts do not cover
% Input, from the game's file
%         trap(C)          C holds a portal or a pit
%         struck(T)        the shot at step T hit the wumpus
%         sensed(I,C,T)    in this world, indicator I is on in C at step T
%         sense(I)         indicator I is on exactly when sensed/3 says so
%         thing(I)         indicator I shows a thing that can be picked up
%         broken(R)        this world breaks the rule named R
% Output  lair(C)          the wumpus is in C, or died there
%         wumpus(C)        the wumpus is in C, alive

#defined stood/2. #defined on/3. #defined off/3. #defined bumped/3.
#defined picked/3. #defined slain/1. #defined waived/1.

% The cave has no known bounds, but only cells beside the agent's trail can touch its senses.
visited(C) :- stood(C,_).
cell(C) :- visited(C).
cell((X+DX,Y+DY)) :- visited((X,Y)), direction((DX,DY)).

asked(I,C,T) :- on(I,C,T).
asked(I,C,T) :- off(I,C,T).
step(T) :- stood(_,T).
step(T) :- asked(_,_,T).

% Generate: a world with no lair at all has its wumpus out of sight, or has none.
{ lair(C) } :- cell(C), not slain(_).

% Define
killed(T) :- struck(T).
killed(T) :- slain(T).
dead(T) :- step(T), killed(K), K <= T.
wumpus(C) :- lair(C), not killed(_).
wall(C) :- bumped(C,_,_).
safe(C) :- cell(C), not wall(C), not trap(C), not wumpus(C).

sense(scream).
sensed(scream,C,T) :- asked(scream,C,T), struck(T).

% A thing lies where it was seen, from the start until it is picked up.
sense(I) :- thing(I).
held(I,C) :- thing(I), on(I,C,_).
taken(I,C,T) :- asked(I,C,T), picked(I,C,P), P <= T.
sensed(I,C,T) :- asked(I,C,T), held(I,C), not taken(I,C,T).
lying(I,C) :- held(I,C), not picked(I,C,_).

% Test: every rule has a name, so that an error or a proof can cite it.
broken(one_wumpus) :- 2 { lair(C) }.
broken(survival) :- stood(C,_), trap(C).
broken(survival) :- stood(C,T), lair(C), not dead(T).
broken(solid_walls) :- wall(C), visited(C).
broken(empty_walls) :- wall(C), trap(C).
broken(empty_walls) :- wall(C), lair(C).
broken(I) :- sense(I), on(I,C,T), not sensed(I,C,T).
broken(I) :- sense(I), off(I,C,T), sensed(I,C,T).

% A step into a wall or a portal is a fact of its own, so these indicators are on for no reason.
broken(I) :- on(I,_,_), I = (bump; confounded).

:- broken(R), not waived(R).
