% Minesweeper on foot: each room tells how many of the eight around it hold a mine.
deadly(mine).
chance(mine,12).  symbol(mine,"*").

offset(-1..1,-1..1).
near((X,Y),(X+DX,Y+DY)) :- cell((X,Y)), offset(DX,DY), (DX,DY) != (0,0).
{ at(mine,C) } :- cell(C), not start(C), not near(S,C) : start(S).

sensed(mines(N),C) :- cell(C), N = #count { D : near(C,D), at(mine,D) }, N > 0.
