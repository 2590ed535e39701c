"""`Fit` and `Ratings`: how they are made, stored, questioned and checked."""
