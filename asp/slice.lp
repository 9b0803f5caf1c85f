% Earlier answers, standing in for the part of the history that a slice leaves out.
% The whole history needs no such facts, so this file then adds nothing.
%
% Input   cell(C)          C is in the slice
%         no_trap(C)       no world that fits the history so far has a trap in C
%         sure_trap(C)     every such world has one
%         no_lair(C)       no such world has the wumpus in C, alive or dead
%         sure_lair(C)     every such world has it there
%         sure_wall(C)     every such world ends before C. A slice is solved without sides.lp
%         died(T)          the wumpus died at step T, here or elsewhere

#defined no_trap/1. #defined sure_trap/1. #defined no_lair/1. #defined sure_lair/1.
#defined sure_wall/1. #defined died/1.

% Define
wall(C) :- sure_wall(C).
killed(T) :- died(T).

% Test
:- no_trap(C), trap(C).
:- sure_trap(C), not trap(C).
:- no_lair(C), lair(C).
:- sure_lair(C), not lair(C).
