% An agent for Wumpus World II, with the lab's terms. Consult it as any other Agent.pl.
%
% It only passes each call on to pywumpus, which runs beside the driver until the driver ends.
% A request is a line of words. The reply is one term, which after a change lists all that is known.
%
% Calls    reborn, reposition(L), move(A,L)     each succeeds exactly once
%          explore(L)                           makes a plan, or tests a given one
% Beliefs  current(X,Y,D), hasarrow, and visited, wall, safe, wumpus, confundus, stench, tingle
%          and glitter, each of (X,Y)

:- use_module(library(process), [process_create/3]).

:- dynamic pywumpus_pipes/2, pywumpus_knows/1.

reborn :- pywumpus_tell([reborn]).
reposition(L) :- must_be(list, L), pywumpus_tell([reposition|L]).
move(A, L) :- must_be(list, L), pywumpus_tell([move, A|L]).

explore(L) :- is_list(L), ground(L), !, pywumpus_ask([accepts|L], yes).
explore(L) :- pywumpus_ask([explore], plan(L)), ( L == [] -> pywumpus_ends_with([]) ; true ).

current(X, Y, D) :- pywumpus_knows(current(X, Y, D)).
hasarrow :- pywumpus_knows(hasarrow).
visited(X, Y) :- pywumpus_knows(visited(X, Y)).
wall(X, Y) :- pywumpus_knows(wall(X, Y)).
safe(X, Y) :- pywumpus_knows(safe(X, Y)).
wumpus(X, Y) :- pywumpus_knows(wumpus(X, Y)).
confundus(X, Y) :- pywumpus_knows(confundus(X, Y)).
stench(X, Y) :- pywumpus_knows(stench(X, Y)).
tingle(X, Y) :- pywumpus_knows(tingle(X, Y)).
glitter(X, Y) :- pywumpus_knows(glitter(X, Y)).

pywumpus_tell(Words) :-
    pywumpus_ask(Words, known(Facts)),
    retractall(pywumpus_knows(_)),
    forall(member(Fact, Facts), assertz(pywumpus_knows(Fact))).

pywumpus_ask(Words, Answer) :-
    pywumpus_connection(Requests, Replies),
    catch(( forall(member(Word, Words), format(Requests, '~q\t', [Word])),
            nl(Requests),
            flush_output(Requests),
            read_term(Replies, Reply, []) ),
          error(io_error(_, _), _),
          Reply = end_of_file),
    pywumpus_answer(Reply, Answer).

pywumpus_answer(end_of_file, _) :- !,
    retractall(pywumpus_pipes(_, _)),
    pywumpus_error('pywumpus has ended. Run "pywumpus bridge" to write this file again.').
pywumpus_answer(refused(Why), _) :- !, pywumpus_error(Why).
pywumpus_answer(Answer, Answer).

pywumpus_error(Why) :- throw(error(pywumpus(Why), _)).

:- multifile prolog:error_message//1.
prolog:error_message(pywumpus(Why)) --> ['~w'-[Why]].

pywumpus_connection(Requests, Replies) :- pywumpus_pipes(Requests, Replies), !.
pywumpus_connection(Requests, Replies) :-
    pywumpus_python(Python),
    (   exists_file(Python)
    ->  true
    ;   pywumpus_error('the Python of pywumpus is gone. Run "pywumpus bridge" on this machine.')
    ),
    pywumpus_shoots(When),
    process_create(Python, ['-P', '-m', 'pywumpus.bridge.server', When],
                   [stdin(pipe(Requests)), stdout(pipe(Replies)), process(_)]),
    set_stream(Requests, encoding(utf8)),
    assertz(pywumpus_pipes(Requests, Replies)).

% Some drivers consult the file again in place of calling reborn.
:- initialization(reborn).

% Settings: where pywumpus is installed, whether explore(L) ends with [] or with failure, and
% whether it shoots when_stuck or never.
