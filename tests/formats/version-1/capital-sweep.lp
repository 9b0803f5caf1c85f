deadly(bigHole). prize(gold).
{ at(bigHole,C) } :- cell(C), not start(C).
1 { at(gold,C) : cell(C), not start(C) } 1.
sensed(coldAir,C) :- adjacent(C,D), at(bigHole,D).
