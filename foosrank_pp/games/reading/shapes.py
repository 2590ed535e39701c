"""What cells look like, for the cases that headers leave open."""

NUMBER = r"[+-]?\d+([.,]\d+)?"
CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([ap]\.?m\.?)?"
WRITTEN_DATE = (
    r"(\w+\.?,? )?(\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}"
    r"|\d{1,2}\w{0,2}[-/. ]+[^\W\d]{3,}[-/., ]+\d{2,4}"
    r"|[^\W\d]{3,}\.? \d{1,2}\w{0,2},? \d{2,4})(\D.*)?"
)
ANY_DATE = rf"{WRITTEN_DATE}|(\d{{5}}|\d{{8,19}})(\.\d+)?"
SCORE_PAIR = r"(\d{1,3}|½|1/2|0[.,]5)\s*[-–—−:/x]\s*(\d{1,3}|½|1/2|0[.,]5)([\s,;/(].*)?"
TO_COME = r"p\s*[-:]\s*p|vs?\.?|tb[acd]|postponed|not played|\*"
WALKOVER = r"w[/.]o\.?|walk ?over"
UNPLAYED = rf"{TO_COME}|{WALKOVER}|cancell?ed"
PLACEHOLDER = (
    r"[-–—*(\[< ]*(bye( week| round| ?\d+)?|no opponent|tb[acd]|"
    rf"{WALKOVER}|forfeit|spielfrei|freilos)[-–—*)\]> ]*"
)
RETIRED = r"ret|retd|rtd|retired|retirement"
BROKEN_OFF = rf"(?:{RETIRED}|def|default|abd|abandoned)\b\.?"
MISSING = r"n/?a|nan|null|\\n"
DURATION = r"(?:(\d{1,3}) days?,? )?(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)"
YEAR = r"(1[4-9]|2[01])\d\d([-/–](\d\d){1,2})?"
YES = "true|t|yes|y|1|1.0|x|ja|wahr|oui|vrai|si|sí|sim|verdadero|vero|waar"
NO = "false|f|no|n|0|0.0|nein|falsch|non|faux|falso|não|nee|onwaar"
VERDICT = rf"{YES}|{NO}|0\.5|w|l|d|win|won|loss|lost|draw"
