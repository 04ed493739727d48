"""A trained model: its folder, its answers and its export."""
