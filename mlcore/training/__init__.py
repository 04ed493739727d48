"""From a recipe and labelled photos to a model folder."""
