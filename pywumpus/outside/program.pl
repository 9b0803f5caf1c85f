% Runs a program that calls a controller, under the referee.
%
% connect(+Controller, +Stem, +Program, +Requests, +Replies)
%                                   gives the module Controller its pipes, and lets it stand in for
%                                   any file called Stem that the file Program loads
% entry(+Controller, +Program, +Seed, +Steps, -Goal)
%                                   Goal is how the loaded Program plays a game
% play(+Goal)                       calls it, and blames any error on a line of the program

:- module(pywumpus_program, []).

:- use_module(library(prolog_stack), [prolog_stack_frame_property/2]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(random), []).  % Once, and not for every game.

:- dynamic course_file/2, ours/1.

connect(Controller, Stem, Program, RequestsFile, RepliesFile) :-
    open(RequestsFile, write, Requests, [encoding(utf8)]),
    open(RepliesFile, read, Replies, [bom(false)]),
    assertz(Controller:pywumpus_pipes(Requests, Replies)),
    assertz(course_file(Stem, Program)),
    forall(source_file(File), assertz(ours(File))),
    file_directory_name(Program, Folder),
    working_directory(_, Folder),
    Controller:pywumpus_begin.

% Our controller is loaded already, so a request to load the course's own is ignored.
:- multifile user:prolog_load_file/2, user:term_expansion/2.
user:prolog_load_file(_:File, _) :- is_course_file(File).
user:term_expansion((:- include(File)), []) :- is_course_file(File).

is_course_file(File) :-
    course_file(Stem, Program),
    File \== Program,
    format(string(Path), '~w', [File]),
    split_string(Path, '/\\', '', Parts),
    last(Parts, Name),
    file_name_extension(Base, _, Name),
    downcase_atom(Base, Stem).

entry(Controller, Program, Seed, Steps, Module:Goal) :-
    ( source_file_property(Program, module(Module)) -> true ; Module = user ),
    once(Controller:pywumpus_entry(Module, Seed, Steps, Goal)).

play(Goal) :-
    leash(-all), visible(-all),  % A forgotten call to trace would wait for a key.
    catch(Goal, Error, blame(Error)),
    notrace.  % After the catch, so that this frame is still there to be found.

:- multifile prolog_stack:stack_guard/1.
prolog_stack:stack_guard(pywumpus_program:play/1).  % Its errors are to carry a backtrace.

blame(Error) :-
    caller(Error, Clause, Line),
    is_the_programs(Clause),
    clause_property(Clause, predicate(_:Predicate)),
    clause_property(Clause, file(File)),
    file_base_name(File, Name),
    format(atom(Culprit), '~w (~w, line ~d)', [Predicate, Name, Line]),
    throw(in(Culprit, Error)).
blame(Error) :- throw(in('the program', Error)).

% caller(+Error, -Clause, -Line) gives the clauses on the stack, innermost first. A clause leaves
% the stack during its last call, and after a stack overflow only the predicates are known.
caller(error(_, Overflow), Clause, Line) :-
    is_dict(Overflow, stack_overflow), !,
    get_dict(_, Overflow, Frames), is_list(Frames),
    member(frame(_, Module:Goal, _), Frames),
    functor(Goal, Name, Arity), functor(Head, Name, Arity),
    nth_clause(Module:Head, 1, Clause),
    clause_property(Clause, line_count(Line)).
caller(error(_, context(prolog_stack(Frames), _)), Clause, Line) :-
    is_list(Frames),
    member(Frame, Frames),
    Frame = frame(_, clause(Clause, _), _),
    clause_property(Clause, line_count(First)),
    ( prolog_stack_frame_property(Frame, location(_:Own)) -> true ; Own = First ),
    Line is max(First, Own).

is_the_programs(Clause) :-
    clause_property(Clause, source(File)),
    \+ ours(File),
    current_prolog_flag(home, Libraries),
    \+ sub_atom(File, 0, _, _, Libraries).
