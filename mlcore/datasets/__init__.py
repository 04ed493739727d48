"""Datasets as people bring them: reading, labels, duplicates and splits. Nothing here imports torch."""
