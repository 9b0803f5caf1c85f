% The best haul in a money maze, with the maze and its money in hand.
%
% Input   entrance(C)     the game begins and ends in C = (X,Y)
%         holds(C,M)      C is another square, with M dollars
%         empty_beams     a beam takes no money
% Output  take(C)         the route takes the money in C
%         link(A,B)       it walks between A and B, one way or the other; each is a square, or
%                         start or finish, which stand for the entrance
%
% A beam costs the same over any distance. So a route is a set of paths, joined by jumps in any
% order, and it needs no clock. What is minimised is the money lost against an ideal route that
% takes only squares worth more than a move, and never jumps.

#defined holds/2. #defined empty_beams/0.

direction((0,-1); (0,1); (-1,0); (1,0)).

square(C) :- holds(C,_).
square(C) :- entrance(C).
near((X,Y),(X+DX,Y+DY)) :- square((X,Y)), direction((DX,DY)).
beside(A,B) :- near(A,B), square(B).

% A walk costs Extra dollars beyond one move. Two moves beat a jump only if beams take no money.
walk(A,B,0) :- beside(A,B).
walk(A,B,2) :- empty_beams, beside(A,C), beside(C,B), A != B.

way(A,B,Extra) :- walk(A,B,Extra), holds(A,_), holds(B,_), A < B.
way(start,B,Extra) :- walk(A,B,Extra), entrance(A).
way(finish,B,0) :- beside(A,B), entrance(A).

% Generate: without money from beams, a square can be emptied only from a neighbour.
{ take(C) } :- holds(C,_), not empty_beams.
{ take(C) } :- holds(C,_), beside(C,_).
{ link(A,B) } :- way(A,B,_).

% Define
door(start; finish).
stop(C) :- door(C).
stop(C) :- take(C).
joined(A,B) :- link(A,B).
joined(B,A) :- link(A,B).

% A square is entered once and left once. Each of the two that is not by a link is a loose end.
loose(C,1) :- stop(C), not joined(C,_).
loose(C,2) :- take(C), #count { D : joined(C,D) } < 2.

on_path(C) :- door(C).
on_path(C) :- loose(C,_).
on_path(B) :- on_path(A), joined(A,B).

from_start(start).
from_start(B) :- from_start(A), joined(A,B).

% Test: paths run over what is taken, and neither fork nor close into rings. One from start to
% finish is the whole route.
:- joined(C,_), not stop(C).
:- take(C), #count { D : joined(C,D) } > 2.
:- door(C), #count { D : joined(C,D) } > 1.
:- take(C), not on_path(C).
:- from_start(finish), loose(_,_).

% Optimise. A jump joins two loose ends, which share what it costs beyond a move: $2 for a beam,
% and $4 for a beam and a move. The last jump needs no move.
share(1) :- not empty_beams.
share(2) :- empty_beams.

#minimize { M-2,C : holds(C,M), M > 2, not take(C);
            2-M,C : holds(C,M), M < 2, take(C);
            Extra,A,B : link(A,B), way(A,B,Extra);
            S,C,N : loose(C,N), C != finish, share(S);
            2-S,finish : loose(finish,1), share(S) }.

% With --heuristic=Domain, even the first answer is good: link rich squares, and then take the rest.
#heuristic link(A,B) : way(A,B,0), holds(A,M), holds(B,N), M > 2, N > 2. [3,true]
#heuristic take(C) : holds(C,M), M > 4. [2,true]
#heuristic take(C) : holds(C,M), M <= 4. [1,false]

#show take/1.
#show link/2.
