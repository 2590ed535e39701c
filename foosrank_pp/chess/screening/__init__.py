"""For an arbiter: suspect games against a player's others, or a whole field against its ratings."""
