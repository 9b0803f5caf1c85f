% Keeps only the worlds in which a claim about a cell is false. If none is left, it is proved.
%
% Input   deny(Claim,C)   Claim is safe, hazard, wumpus, trap or wall

#defined deny/2.

% Define
cell(C) :- deny(_,C).
hazard(C) :- trap(C).
hazard(C) :- wumpus(C).

% Test
:- deny(safe,C), not hazard(C).
:- deny(hazard,C), hazard(C).
:- deny(wumpus,C), wumpus(C).
:- deny(trap,C), trap(C).
:- deny(wall,C), wall(C).
