"""Traces a function of arrays into the text of a pipeline, and runs that in its place."""

from . import functions, stages, ufuncs
from .decorator import Pipeline, pipeline
from .loops import repeat

# Importing the first three fills the tables of what a traced array can do.
__all__ = ["Pipeline", "functions", "pipeline", "repeat", "stages", "ufuncs"]
