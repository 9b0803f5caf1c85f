% The link to a pywumpus process, which is started by the first request and ends with Prolog.
%
% A request is a line of words. The reply is one term, which after a change lists all that is known.
% Needs pywumpus_python(Program), and pywumpus_server([Module|Arguments]) for that to run.

:- use_module(library(process), [process_create/3]).

:- dynamic pywumpus_pipes/2, pywumpus_knows/1.

pywumpus_tell(Words) :-
    pywumpus_ask(Words, known(Facts)),
    retractall(pywumpus_knows(_)),
    forall(member(Fact, Facts), assertz(pywumpus_knows(Fact))).

pywumpus_ask(Words, Answer) :-
    pywumpus_connection(Requests, Replies),
    flush_output(user_output),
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
pywumpus_answer(shown(Text, Reply), Answer) :- !, write(Text), Answer = Reply.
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
    pywumpus_server(Arguments),
    process_create(Python, ['-P', '-m'|Arguments],
                   [stdin(pipe(Requests)), stdout(pipe(Replies)), process(_)]),
    set_stream(Requests, encoding(utf8)),
    assertz(pywumpus_pipes(Requests, Replies)).
