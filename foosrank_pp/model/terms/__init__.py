"""The built-in terms: one to a file, or a few that share their arithmetic."""
