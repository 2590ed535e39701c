"""Files and data frames to records."""
