"""The figures that the default report gives in more than one place, and a reader that finds each on the built page."""

import base64
import html
import io
import re
from typing import NamedTuple

import pandas as pd

NUMBER = r"(\d[\d,]*(?:\.\d+)?%?|\d+:\d\d)"


class Cell(NamedTuple):
    """In the table behind a chart, whose download has these `words` in its name. Several `rows` are added up."""

    words: str
    rows: str
    column: str = "estimate"
    scale: float = 1


# A text is a pattern for the chapter's card and section, with # for the figure.
FIGURES = {
    "echo": {
        "a family's score": [
            "for a family.? A night brings # stars",
            "these(?:, who)? average # stars",
            "The score score Stars at sunrise. #",
            Cell("best-player", "policy == 'noisy'"),
        ],
        "a family's wins": [
            'reach "Great" or "Perfect" in # of games',
            "this table wins [\\d.]+% of games against #",
            "The win rate won The score is [^%]*? no win. #",
            Cell("land", "night == 'calm' and audience == 'family' and rank >= 2"),
            Cell("number-of-players", "players == 4 and metric == 'won'"),
        ],
        "a family's wins on Stormy": [
            "On a Stormy night, families do so in #",
            "this table wins # of games against",
            Cell("land", "night == 'stormy' and audience == 'family' and rank >= 2"),
        ],
    },
    "cradle": {
        "a family's wins": [
            "The mice win # of games, against an aim",
            "As it stands #",
            "and # as it stands",
            "win # when he follows the music",
            "these(?:, who)? win # of games",
            "The win rate won The mice [^%]*? safe. #",
            Cell("end-page", "given"),
            Cell("each-strategy", "strategy == 'tactician'"),
            Cell("wanders", "strategy == 'tactician' and wander == 0"),
            Cell("carrying", "carrying == 'when it seems to pay'"),
            Cell("finish", "ending == 'won'"),
        ],
        "the carrying strategy's wins": [
            Cell("each-strategy", "strategy == 'carry'"),
            Cell("wanders", "strategy == 'carry' and wander == 0"),
        ],
        "the wins with the advised page": [
            "Then the mice win # of games",
            r"End page: \d+ \(advised\) #",
            Cell("end-page", "end_page == {advised} and crumbles_cheese == 3"),
        ],
    },
    "islands": {
        "the children's minutes": [
            "A typical game takes # minutes, against an aim",
            "As it stands # minutes",
            "and a typical game takes # minutes",
            "The median length in minutes minutes.median (?:Length at 15 seconds a turn. )?#",
            Cell("20-minutes", "players == '4 players' and game == 'median'"),
        ],
        "two children's minutes": [
            "with 2 players, for whom a typical game takes # minutes",
            "It takes # minutes with 2",
            Cell("20-minutes", "players == '2 players' and game == 'median'"),
        ],
        "the first player's wins": [
            "he first player wins # of the games that have a winner",
            Cell("seats-fair", "players == 4 and seat == 'Seat 0'"),
        ],
        "the repair trips": [
            "The damage deck brings # repair trips",
            "At this table a game has [\\d.]+ crashes and # repair trips",
            Cell("damage-cards", "deck == '5 + 5 + 5 (now)'"),
            Cell("duplicates-cost", "steering_error == 0.3 and measure == 'Duplicates'"),
        ],
    },
    "myriades": {
        "the child's wins": [
            "The slower player, keeping three tiles, wins # of games, against an aim",
            "the second player wins # of games by keeping three tiles",
            "The second player's win rate win_1 Seat 1 wins. #",
        ],
        "the minutes of nine games in ten": [
            "ine games in ten end within # minutes, against",
            "nine in ten end within # minutes",
            Cell("how-long", "players == 2 and game == '90th percentile'"),
        ],
        "the adult's solo time": [
            "The first player, playing alone, most often earns [^.]*? typically takes #",
            Cell("how-long", "players == 1 and game == 'Median'", scale=60),
        ],
    },
}


class Chapter:
    """A chapter's card and section as plain `text`, and the `tables` that it offers, by their downloads' names."""

    def __init__(self, page, slug):
        card = re.search(f'<h2><a href="#{slug}">.*?</article>', page, re.S)[0]
        section = re.search(f'<section id="{slug}".*?</section>', page, re.S)[0]
        self.text = " ".join(html.unescape(re.sub("<[^>]*>", " ", card + section)).split())
        files = re.findall(r'download="([^"]*\.csv)" href="data:text/csv;base64,([^"]*)"', section)
        self.tables = {name: pd.read_csv(io.BytesIO(base64.b64decode(content))) for name, content in files}

    def readings(self, place):
        """The least and the most that the figure may be, for each time that it stands there."""
        if isinstance(place, Cell):
            (table,) = (table for name, table in self.tables.items() if place.words in name)
            advised = re.search(r"End page: (\d+) \(advised\)", self.text)
            values = table.query(place.rows.format(advised=advised and advised[1]))[place.column]
            return [_within(place.scale * values.sum(), 0)] if len(values) else []
        return [_read(text) for text in re.findall(place.replace("#", NUMBER + r"(?![\d:])"), self.text)]


def _within(value, rounding):
    return value - rounding - 1e-7, value + rounding + 1e-7


def _read(text):
    if ":" in text:
        minutes, seconds = map(int, text.split(":"))
        return _within(60 * minutes + seconds, 0.5)
    digits, scale = text.strip("%").replace(",", ""), 0.01 if text.endswith("%") else 1
    return _within(scale * float(digits), scale / 2 / 10 ** len(digits.partition(".")[2]))


def disagreements(page):
    """Each figure that has two values, or that is not where it should be."""
    found = []
    for slug, figures in FIGURES.items():
        chapter = Chapter(page, slug)
        for name, places in figures.items():
            readings = {place: chapter.readings(place) for place in places}
            found += [f"{slug}: {name} is not at {place}" for place, each in readings.items() if not each]
            lows, highs = zip(*(reading for each in readings.values() for reading in each), strict=True)
            found += [f"{slug}: {name} has two values: {readings}"] if max(lows) > min(highs) else []
    return found
