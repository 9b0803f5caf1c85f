% The gun cave. Solve it with grid.lp, cave.lp, pits.lp, sides.lp and the facts of a history.
%
% Input   the history's facts, listed in cave.lp. The start is (0,0).
% Output  the terms of pits.lp, and see_gun(X,Y), cautious: the gun lies there

% Define
thing(see_gun).

% The bullet hits only the room ahead.
struck(T) :- shot((X,Y),(DX,DY),T), lair((X+DX,Y+DY)).

% Display
#show see_gun(X,Y) : lying(see_gun,(X,Y)).
