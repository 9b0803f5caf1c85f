"""A grader from keyword options."""

from pywumpus.grading.grader import GradeOptions, Grader


def make_grader(game=None, **options):
    return Grader(GradeOptions(game, **options))
