"""Fitting the ranker, the 2014 resolvers and their mention detector, with NumPy alone."""
