"""Our reasoner as an `Agent.pl`, for drivers that call the lab's terms through PySWIP."""
