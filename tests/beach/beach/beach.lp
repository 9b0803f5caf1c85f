% One answer set is one place for the chest that fits the history.
%
% Input   length(N)   the beach has places 0 to N-1
%         beep(P)     the detector beeped at P, and quiet(P) that it did not
%         empty(P)    the agent dug at P, and found nothing
% Output  chest(P)

#defined length/1. #defined beep/1. #defined quiet/1. #defined empty/1.

% Generate
{ chest(0..N-1) } = 1 :- length(N).

% Define
near(P-1..P+1) :- chest(P).

% Test
:- beep(P), not near(P).
:- quiet(P), near(P).
:- empty(P), chest(P).

#show chest/1.
