"""The grading tools, for every game: rubrics, reports, classes and assignments."""
