% The geometry of a square grid. A cell is a pair (X,Y), and so is a direction.
%
% Input   cell(C)        C is a cell in question
%         shot(C,D,T)    at step T the agent fired from C in direction D
% Output  direction(D)   D is one step north, east, south or west
%         beside(C,N)    N is one of the four neighbours of cell C; N need not be in question
%         in_line(C,T)   cell C is somewhere ahead of the shot at step T

#defined cell/1. #defined shot/3.

direction((0,1); (1,0); (0,-1); (-1,0)).

beside((X,Y),(X+DX,Y+DY)) :- cell((X,Y)), direction((DX,DY)).

in_line((U,V),T) :- shot((X,Y),(DX,DY),T), cell((U,V)),
                    Distance = |U-X| + |V-Y|, Distance > 0,
                    U = X + Distance*DX, V = Y + Distance*DY.
