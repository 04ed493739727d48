"""Photos to vectors, by a frozen network."""
