% The driver's questions to an agent in the lab's terms.

:- module(pywumpus_driver, []).

:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(solution_sequences), [limit/2]).

% All beliefs in one query, since PySWIP takes longer over a query than most agents do.
belief(_, _, _, _, current, X, Y, D) :-
    current_predicate(user:current/3),
    naming('current(X,Y,D)', once(user:current(X, Y, D))).
belief(_, _, _, _, hasarrow, Holds, _, _) :-
    current_predicate(user:hasarrow/0),
    ( naming(hasarrow, user:hasarrow) -> Holds = true ; Holds = false ).
belief(Terms, InView, Distant, Most, Term, X, Y, _) :-
    member(Term, Terms),
    current_predicate(user:Term/2),
    atom_concat(Term, '(X,Y)', Shown),
    % A hazard may indeed be anywhere far off, so only safety is asked about there.
    ( Term == safe -> append(InView, Distant, Asked) ; Asked = InView ),
    naming(Shown, cells(Term, Asked, Most, Cells)),
    ( true ; member(X-Y, Cells) ).  % The first solution says that the term is defined.

% Drivers ask a map term unbound or about one cell, and some agents answer only one of the two.
cells(Term, InView, Most, Cells) :-
    catch(findall(X-Y, limit(Most, call(user:Term, X, Y)), Listed),
          error(instantiation_error, _),
          Listed = []),
    ( length(Listed, Most) -> throw(endless) ; true ),
    findall(X-Y, ( member(X-Y, InView), once(call(user:Term, X, Y)) ), Tested),
    findall(Cell, ( ( member(Cell, Listed) ; member(Cell, Tested) ), ground(Cell) ), Found),
    sort(Found, Cells).

naming(Shown, Goal) :- catch(Goal, Error, throw(in(Shown, Error))).

% The actions of the first plan, one a solution, so that each gets a line of its own.
planned(Action) :-
    once(user:explore(Plan)),
    ( is_list(Plan) -> member(Action, Plan) ; Action = not_a_list(Plan) ).
