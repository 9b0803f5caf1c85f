% The part that every controller includes. Each controller must also define:
%
% pywumpus_game(-Name)
% pywumpus_begin                                   called before the program is loaded
% pywumpus_entry(+Module, +Seed, +Steps, -Goal)    Goal makes the program in Module play one game

:- include(link).

:- dynamic pywumpus_python/1.

pywumpus_server(['pywumpus.bridge.simulator', Game]) :- pywumpus_game(Game).

% Called by the file that "pywumpus bridge" writes.
pywumpus_by_hand(Python) :-
    retractall(pywumpus_python(_)),
    assertz(pywumpus_python(Python)),
    pywumpus_begin.

% Scenario is a file, a bundled name, or '' for a random world. It is sent as character codes.
pywumpus_open(Scenario, Seed) :-
    (   exists_file(Scenario)
    ->  absolute_file_name(Scenario, Name)
    ;   Name = Scenario
    ),
    atom_codes(Name, Codes),
    pywumpus_tell([open, Codes, Seed]).
