% The cave of Russell and Norvig's chapter 7. Solve it with grid.lp, cave.lp, pits.lp, sides.lp
% and the facts of a history.
%
% Input   the history's facts, listed in cave.lp. The start is (1,1).
%         line(D,K), spot(C)   from sides.lp
% Output  the terms of pits.lp

#defined line/2. #defined spot/1.

% Generate: perhaps a wumpus that the arrow met out of sight.
{ lair(beyond) } :- shot(_,_,_).

% Define: the arrow flies the whole line.
struck(T) :- in_line(C,T), lair(C).
struck(T) :- shot(_,_,T), lair(beyond).
fired_at((U,V)) :- shot((X,Y),(DX,DY),_), spot((U,V)),
                   (U-X)*DY = (V-Y)*DX, (U-X)*DX + (V-Y)*DY > 0.

% The start is the south-west corner.
past(corner,D,K) :- line(D,K), D = (-1,0; 0,-1), K >= 0.
reached((-1,0; 0,-1),-1) :- not waived(corner).
