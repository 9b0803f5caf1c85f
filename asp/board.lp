% Names the atoms of custom.lp that Python works with, when a board is grounded with no observation.
%
% Input   those of custom.lp, and from the cave's file chance(K,Percent) and symbol(K,"Letter")
%         __rules(N)   for a proof: each of the user's N rules holds unless it is __waived
%
% Each term has a cell and one more argument, so that Python reads them all alike.

#defined chance/2. #defined symbol/2. #defined __rules/1.

{ __waived(0..N) } :- __rules(N).
#show waived(0,0,N) : __waived(N).

#show at(X,Y,K) : at(K,(X,Y)).
#show stays(X,Y,K) : __stays(K,(X,Y)).
#show danger(X,Y,K) : __danger(K,(X,Y)).
#show sensed(X,Y,I) : __holds(sensed(I,(X,Y))).
#show harm(X,Y,N) : __holds(harm((X,Y),N)).
#show glitter(X,Y,N) : __holds(glitter((X,Y),N)).
#show scream(0,0,N) : __holds(scream(N)).

#show deadly(0,0,K) : deadly(K).
#show target(0,0,K) : target(K).
#show prize(0,0,K) : prize(K).
#show chance(P,0,K) : chance(K,P), P = 0..100.
#show symbol(0,0,symbol(K,S)) : symbol(K,S).

% What may be a slip in the cave's file.
#show stray(0,0,at(K,C)) : at(K,C), not cell(C).
#show outside(0,0,sensed(I,C)) : sensed(I,C), not cell(C).
#show swapped(0,0,sensed(C,I)) : sensed(C,I), cell(C), not cell(I).
#show no_percent(0,0,chance(K,P)) : chance(K,P), not 0 <= P <= 100.
