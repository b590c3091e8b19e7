"""Entropy, mutual information, score function differences and Gaussian mixtures."""
