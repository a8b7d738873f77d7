"""Fit the question model."""
