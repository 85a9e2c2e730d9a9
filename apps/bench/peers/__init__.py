"""The peers that compare.py runs, one module for each algorithm."""
