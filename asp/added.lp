% The terms of a cave as a user's added rules read them. Solve it only with such rules.
%
% In the other files, cell(C) may be a wall and lair(C) may be `beyond`, and in Wumpus World II
% wall(C) holds only after a bump. An added rule speaks of the cave as it really is, so pywumpus
% renames those terms in it to the ones below.
%
% Input   the terms of cave.lp, and
%         portal_taken(T)   the agent's coordinates started again at step T
% Output  _room(C)          for cell(C): C is in view, and is no wall
%         _beside(C,N)      for beside(C,N): N is one of the four neighbours of the room C
%         _wall(C), _lair(C), _safe(C)
%         _bounded          the cave has the stated bounds. Only a proof can leave them out

#defined portal_taken/1.

% Generate: the wumpus that died before the last portal may lie in any cell.
{ _lair(C) : cell(C) } 1 :- slain(_).

% Define
_wall(C) :- wall(C).
_room(C) :- cell(C), not _wall(C).
_beside(C,N) :- beside(C,N), not _wall(C).
_lair(C) :- lair(C), cell(C).
_safe(C) :- safe(C), not _wall(C).

_bounded :- not waived(max_width), not waived(max_height), not waived(corner).
