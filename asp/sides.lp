% The cave is an open rectangle, and the wumpus is somewhere in it.
%
% A line is a whole column or row. Line (D,K) holds the cells that lie K steps in direction D
% from (0,0): column 3 is both ((1,0),3) and ((-1,0),-3).
%
% Input   the history's facts, listed in cave.lp, and what the agent is told, in rooms:
%         min_width(N), max_width(N), min_height(N), max_height(N)
% Input, from the game's file
%         past(R,D,K)    by rule R, line (D,K) is outside the cave
%         reached(D,K)   line (D,K) is inside
%         fired_at(C)    the shot would have hit a wumpus in the unseen spot C
% Output  closed(D,K)    in this world, the cave ends before line (D,K)
%         wall(C)        in this world, C is outside
%         fenced(C)      C is outside by the bumps and the stated size alone
%         outer_column(X,DX), outer_row(Y,DY)   the closed lines, and on which side they lie

#defined min_width/1. #defined max_width/1. #defined min_height/1. #defined max_height/1.
#defined fired_at/1.

% One more line around the cells in question stands for all that lies further out.
column(X-1..X+1) :- cell((X,_)).
row(Y-1..Y+1) :- cell((_,Y)).
spot((X,Y)) :- column(X), row(Y).
line((S,0),S*X) :- column(X), direction((S,0)), S != 0.
line((0,S),S*Y) :- row(Y), direction((0,S)), S != 0.
depth((X,Y),(DX,DY),X*DX + Y*DY) :- spot((X,Y)), direction((DX,DY)).

% Generate: where each side is, if it is near enough to matter.
{ closed(D,K) } :- line(D,K).

% Define
closed(D,L) :- closed(D,K), line(D,L), L > K.
wall(C) :- depth(C,D,K), closed(D,K).
unseen(C) :- spot(C), not cell(C), not wall(C).

at_least(min_width,(1,0),N) :- min_width(N).
at_least(min_height,(0,1),N) :- min_height(N).
at_most(max_width,(1,0; -1,0),N) :- max_width(N).
at_most(max_height,(0,1; 0,-1),N) :- max_height(N).

reached(D,K) :- visited(C), depth(C,D,K).
past(straight_sides,D,L) :- bumped(C,D,_), depth(C,D,K), line(D,L), L >= K.
past(R,(DX,DY),L) :- at_most(R,(DX,DY),N), line((DX,DY),L), reached((-DX,-DY),K), K + L + 1 > N.
fenced(C) :- past(_,D,K), depth(C,D,K).

% Test
broken(R) :- past(R,D,K), not closed(D,K).
broken(R) :- at_least(R,(DX,DY),N), closed((DX,DY),K), closed((-DX,-DY),L), K + L - 1 < N.
broken(R) :- at_most(R,(DX,DY),N), line((DX,DY),K), line((-DX,-DY),L), K + L + 1 > N,
             not closed((DX,DY),K), not closed((-DX,-DY),L).

% A wumpus out of sight needs a room there: in the line of fire if it was hit, else off it.
broken(some_wumpus) :- lair(beyond), #count { C : unseen(C), fired_at(C) } = 0.
broken(some_wumpus) :- not lair(_), #count { C : unseen(C), not fired_at(C) } = 0.

% Display
#show outer_column(S*K,S) : closed((S,0),K).
#show outer_row(S*K,S) : closed((0,S),K).
