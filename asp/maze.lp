% The money maze. One answer set is one maze, with its money, that fits the history.
% A cell is a pair (X,Y), and so is a direction; x runs east and y south. T is a step.
%
% Input   entrance(C)       the game began in C
%         saw(C,S,T)        the sensor showed C with status S: entrance, been_there or a number
%         view_ends(C,D,T)  looking in direction D, the sensor showed nothing beyond C
%         entered(C,M,T)    the agent arrived in C, and took M dollars there
%         landed(C,T)       it beamed to C, under the rule that a beam takes no money
%         failed(C,T)       a beam to C failed, or a move to C from beside it
% Output  square(X,Y)       a square exists there
%         wall(X,Y)         none does
%         visited(X,Y)      it is the entrance, or the agent has emptied it
%         money(X,Y)        money lies there now
%         worth(X,Y,M)      the M dollars that lie there have been seen
%
% A reading of 0 proves nothing about money: money/2 is then possible, but not known.
% The rules promise neither a size nor a way on foot to every square, so neither is assumed.

#defined entrance/1. #defined saw/3. #defined view_ends/3. #defined entered/3.
#defined landed/2. #defined failed/2. #defined cell/1. #defined lenient/0.

direction((0,-1); (0,1); (-1,0); (1,0)).

found(C) :- entrance(C).
found(C) :- saw(C,_,_).
found(C) :- entered(C,_,_).
found(C) :- landed(C,_).

blocked(C) :- failed(C,_).
blocked((X+DX,Y+DY)) :- view_ends((X,Y),(DX,DY),_).

% The maze has no known end, so only cells in or beside the history are in question.
cell(C) :- found(C).
cell(C) :- blocked(C).
cell((X+DX,Y+DY)) :- found((X,Y)), direction((DX,DY)).
on_grid((X,Y)) :- cell((X,Y)), X >= 0, Y >= 0.

% Generate: which cells are squares, and which squares were dealt money.
{ square(C) } :- on_grid(C).
{ dealt(C) } :- square(C), not amount(C,_).

% Define
square(C) :- found(C).
wall(C) :- cell(C), not square(C).

emptied(C,T) :- saw(C,_,T), entered(C,_,E), E < T.
emptied(C,T) :- entered(C,_,T), entered(C,_,E), E < T.

% What a square held at the start. The sensor may miss money, but never invents it.
amount(C,0) :- entrance(C).
amount(C,M) :- saw(C,M,_), M != 0, M != entrance, M != been_there.
amount(C,M) :- entered(C,M,T), not emptied(C,T).
dealt(C) :- amount(C,M), M > 0.

visited(C) :- entrance(C).
visited(C) :- entered(C,_,_).
money(C) :- dealt(C), not visited(C).

% Test: every rule has a name, so that an error can cite it.
broken(top_left) :- square(C), not on_grid(C).
broken(solid_walls) :- square(C), blocked(C).
broken(one_entrance) :- saw(C,entrance,_), not entrance(C).
broken(one_entrance) :- saw(C,S,_), entrance(C), S != entrance.
broken(been_there) :- saw(C,been_there,T), not emptied(C,T).
broken(been_there) :- saw(C,S,T), emptied(C,T), S != been_there, S != entrance.
broken(one_amount) :- amount(C,M), amount(C,N), M < N.
broken(taken_once) :- entered(C,M,T), emptied(C,T), M > 0.

:- broken(_), not lenient.

#show.
#show square(X,Y) : square((X,Y)).
#show wall(X,Y) : wall((X,Y)).
#show visited(X,Y) : visited((X,Y)).
#show money(X,Y) : money((X,Y)).
#show worth(X,Y,M) : money((X,Y)), amount((X,Y),M).
#show broken/1.
