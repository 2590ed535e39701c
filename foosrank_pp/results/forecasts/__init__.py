"""Games, series, brackets, seasons and fair teams, from draws of skill."""
