"""The estimator, its files and the command line."""
