"""From headers to a layout.

The rule: a header's words give a kind and a side. Player columns that fall into two sides make a row a
game; a single player column makes it an entrant; ordinals make it an event. Whatever is left open is asked.
"""

from foosrank_pp.games.reading.recognition.rule import recognise

__all__ = ["recognise"]
