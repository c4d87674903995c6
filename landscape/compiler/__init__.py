"""From sympy conditions to the source of fast code. `pipeline.py` lists the stages."""
