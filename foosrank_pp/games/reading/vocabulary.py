"""The words of column headers. A header says what kind of thing a column holds, and for which side."""

import re
from dataclasses import dataclass
from functools import lru_cache

from foosrank_pp.games.reading.spellings import plain

_KINDS = {
    "date": """date timestamp datetime played when ts tstamp epoch unix datum fecha data dato dag
        дата 日期 日付""",
    "clock": "time kickoff zeit uhrzeit hora heure ora tijd tid godzina время 时间",
    "entered": "created inserted recorded logged submitted start started",
    "year": "year jahr annee ano anno jaar season saison temporada stagione seizoen",
    "month": "month monat mois mes mese maand",
    "day": "day tag jour dia giorno",
    "player": """player players p user username member members competitor participant athlete entrant driver
        rider runner racer swimmer golfer cyclist skier sailor boxer wrestler fighter person
        spieler spielerin joueur joueurs jugador jugadores jogador giocatore
        speler spelare spiller gracz pelaaja игрок 选手 玩家
        offense offence off attack attacker att forward striker front defense defence def defender back
        goalie keeper goalkeeper mid midfield sturm angriff abwehr vorne hinten attaque attaquant defenseur
        delantero defensa portero attacco difesa""",
    "partner": "partner teammate mate",
    "name": "name names nom nombre nome naam namn navn имя 姓名",
    "id": "id ids no nr number",
    "team": """team teams side t pair club mannschaft equipe equipo equipa squadra ploeg lag
        druzyna команда""",
    "colour": "colour color farbe couleur",
    "score": """score scores scored s goals goal tore buts goles gol gols golos reti doelpunten mal bramki
        strokes punteggio marcador placar счет голы 比分 得分""",
    "points": "points point pts sets games frames legs punkte puntos pontos punti punten poang очки",
    "set": "set satz manche",
    "result": "result results outcome won ergebnis resultat resultado risultato uitslag wynik результат 结果",
    "draw": """draw draws drawn tie ties tied bothbad bothgood unentschieden remis nul empate pareggio gelijk
        gelijkspel ничья""",
    "event": """event game match tournament tourney race heat round session contest competition spiel
        partie turnier rennen runde tournoi partida partido torneo partita gara wedstrijd""",
    "place": """place placing placement rank ranking position pos finish finishing platz platzierung rang
        classement puesto posicion lugar posto posizione plaats miejsce место 名次""",
    "ordinal": "st nd rd th",
    "neutral": "neutral neutre neutro",
    "filler": "of the at on is for by final full ft total utc local venue ground de du del der",
}

# Within a family, the side that is listed earlier becomes side A.
_SIDES = {
    "outcome": (
        """winner winners winning win wins w victories victor sieger gewinner gagnant gagnants vainqueur
        ganador ganadores vencedor vincitore winnaar vinnare zwyciezca победитель 胜者""",
        """loser losers losing lose loss losses defeats lost looser loosers l verlierer perdant perdants
        perdedor perdedores perdente verliezer forlorare przegrany проигравший 负者""",
    ),
    "venue": (
        "home host heim domicile casa mandante thuis hemma gospodarz хозяева 主队",
        """away visitor visitors visiting guest road gast auswarts exterieur visiteur visitante fora ospite
        trasferta uit borta gosc гости 客队""",
    ),
    "colour": (
        "white weiss blanc blancs blanco blancas bianco wit белые",
        "red rot rouge rojo rosso rood vermelho красные",
        "yellow gelb jaune amarillo giallo geel",
        "green grun vert verde groen",
        "orange",
        "blue blau bleu azul blu blauw синие",
        "black schwarz noir noirs negro negras nero zwart черные",
    ),
    "hand": ("left links gauche", "right rechts droite"),
    "letter": ("a", "b"),
    "rival": (
        "challenger my our",
        "opponent opponents opp against conceded challenged gegner adversaire rival",
    ),
}
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_SHORT_FOR = {
    "gold": "first", "silver": "second", "bronze": "third", "runner up": "second",
    "fthg": "home goals", "ftag": "away goals", "hg": "home goals", "ag": "away goals",
    "ftr": "result", "gf": "goals for", "ga": "goals against",
}  # fmt: skip

type Tag = tuple[str, int]
"""A family of words for sides, such as colours or numbers, and a rank within it."""

_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in plain(words).split()}
_TAG_OF = {
    word: (family, rank)
    for family, sides in _SIDES.items()
    for rank, words in enumerate(sides)
    for word in plain(words).split()
}
_WORDS = [word for word in (*_KIND_OF, *_TAG_OF, *_NUMBERS) if len(word) > 2 or word == "id"]
"""Those that may be run together."""
_LONGEST_HEADER = 80

WINNER: Tag = ("outcome", 0)
LOSER: Tag = ("outcome", 1)


@dataclass(frozen=True)
class Meaning:
    kinds: frozenset[str]
    tags: tuple[Tag, ...]
    """The marks of a side, the most telling first."""
    known: bool
    """Whether every word is in the vocabulary. "Winner's Elo" is about a side, but has no role."""
    stem: tuple[str, ...] = ()
    """The words that mark no side, which "age A" and "age B" share."""

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def only(self, *kinds: str) -> bool:
        return self.known and self.kinds <= {*kinds}

    def rank(self, family: str) -> int | None:
        return next((rank for own, rank in self.tags if own == family), None)


@lru_cache(maxsize=4096)
def meaning_of(header: str) -> Meaning:
    kinds: set[str] = set()
    tags: list[Tag] = []
    words = words_of(header) if len(header) <= _LONGEST_HEADER else ()
    known, previous = bool(words), None
    for word in words:
        number = int(word) if word.isdecimal() else _NUMBERS.get(word)
        if word in _ORDINALS:
            number = _ORDINALS.index(word) + 1
            kinds.add("ordinal")
        if number is not None and previous in ("set", "event"):
            kinds.add("set")
        elif word == "local" and not any(_KIND_OF.get(own) in ("date", "clock", "entered") for own in words):
            tags.append(("venue", 0))
        elif tag := _TAG_OF.get(word) if number is None else ("number", number):
            # In "player 1, team 2" the team's number is the side.
            tags.insert(0 if previous == "team" else len(tags), tag)
        elif word in _KIND_OF:
            kinds.add(_KIND_OF[word])
        else:
            known = False
        previous = _KIND_OF.get(word)
    stem = tuple(w for w in words if not (w in _TAG_OF or w == "local" or w in _NUMBERS or w.isdecimal()))
    return Meaning(frozenset(kinds - {"filler"}), tuple(tags), known, stem)


@lru_cache(maxsize=4096)
def words_of(header: str) -> tuple[str, ...]:
    """The words of "BlueScore", "bluescore", "team1_player2" or "Winner's name (optional)"."""
    header = re.sub(r"['’]s\b|\((s|optional|if any)\)", "", header, flags=re.IGNORECASE)
    header = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", header)
    text = " ".join(re.findall(r"\d+|[^\W\d_]+", plain(header)))
    # Half a name identifies nobody, and its "first" is no ordinal.
    text = re.sub("both (?=bad|good)", "both", text.replace("first name", "forename"))
    return tuple(part for word in _SHORT_FOR.get(text, text).split() for part in _parts(word))


def _parts(word: str) -> list[str]:
    """The two or three known words that were run together, or else the word itself."""
    for first in filter(word.startswith, () if word in _KIND_OF or word in _TAG_OF else _WORDS):
        rest = word.removeprefix(first)
        for second in filter(rest.startswith, (*_WORDS, "a", "b")):
            if not (third := rest.removeprefix(second)) or third in _WORDS:
                return [own for own in (first, second, third) if own]
    return [word]
