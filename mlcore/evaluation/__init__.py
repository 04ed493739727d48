"""How good a model is, and how good its labels are."""
