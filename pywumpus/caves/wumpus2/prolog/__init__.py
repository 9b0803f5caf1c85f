"""Driving a Prolog agent through PySWIP, inside its host."""
