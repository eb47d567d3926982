"""What is written to disk: the model file, C headers and saved results."""
