"""Why a cell is safe or not, and why a history cannot be: from clingo's cores and models."""
