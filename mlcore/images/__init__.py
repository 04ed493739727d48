"""One photo: decoding it, measuring it and cropping it. Nothing here imports torch."""
