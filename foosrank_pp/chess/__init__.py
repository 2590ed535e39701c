"""PGN, the engine and the analysis cache. The only user of python-chess."""
