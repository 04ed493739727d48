"""Photos in, models and predictions out. Importing this package does not import torch."""
