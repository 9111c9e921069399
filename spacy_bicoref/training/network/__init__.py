"""Fitting the network. Only this folder needs PyTorch."""
