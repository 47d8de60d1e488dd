"""From gold to a trained pipeline: the plan, the run, and what a config reads."""
