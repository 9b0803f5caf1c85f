% Prefers, of the worlds that fit, one with the fewest traps.
%
% Input   trap(C)   from a game's file

#minimize { 1,C : trap(C) }.
