% Keeps only the worlds in which a claim about a cell is false. If none is left, it is proved.
%
% Input   _deny(Claim,C)   Claim is safe, hazard, wumpus, trap or wall
%
% The underscores keep these names apart from any in a user's added rules.

#defined _deny/2. #defined _wall/1.

% Define
cell(C) :- _deny(_,C).
_hazard(C) :- trap(C).
_hazard(C) :- wumpus(C).

% Test
:- _deny(safe,C), not _hazard(C).
:- _deny(hazard,C), _hazard(C).
:- _deny(wumpus,C), wumpus(C).
:- _deny(trap,C), trap(C).
:- _deny(wall,C), wall(C).
:- _deny(wall,C), _wall(C).  % See added_walls.lp.
