% What a question about a built-in cave needs, beyond the beliefs that the cave's files show.
%
% Input   __about(C)     the question may name cell C, however far off it is
%         __asks(Term)   it uses this term
%         __no_sides     this is Wumpus World II, with walls anywhere and one thing a cell

#defined __about/1. #defined __asks/1. #defined __no_sides/0.

% Generate: the cave's files know only of walls and things that were met. Others may exist.
{ wall(C) } :- __about(C), __asks(wall), __no_sides.
{ held(I,C) } :- __about(C), __asks(I), thing(I).

% Define: a sign in a cell comes from the cells around it.
cell(C) :- __about(C).
cell((X+DX,Y+DY)) :- __about((X,Y)), direction((DX,DY)), __asks(I), sense(I), not thing(I).

% Test
broken(empty_walls) :- wall(C), held(_,C).
broken(bare_portals) :- __no_sides, trap(C), held(_,C).
