"""Files in and out, and texts of any length."""
