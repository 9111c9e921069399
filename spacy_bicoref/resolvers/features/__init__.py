"""The evidence that resolvers weigh, shared by training and inference."""
