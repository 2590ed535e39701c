"""The papers' own updates: Elo, Glicko, TrueSkill and the FFT."""
