"""The one training loop, and the classifier that every network becomes."""
