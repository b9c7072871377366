"""What was learned, in words."""

import pandas as pd

from sim.analysis.core.differences import largest, sign
from sim.analysis.core.wording import at_most, cautions, small_print, subject, take_care, wins_in_words
from sim.kit.phrases import counted, listed, percent, rounded
from sim.learning.measure import Learning
from sim.learning.trials import Standing

MOST_NAMED = 4
OFTEN, LEADING = 0.1, 0.2  # times a game, and as a share of the commonest, for a move to be told
FEWEST_OFFERS, HARDLY_EVER = 50, 0.005


def sentence(found: Learning) -> str:
    return small_print(
        _strength(found), _against_own(found), _end(found), _habits(found.moves), _worth(found), take_care(found.doubts)
    )


def detail(found: Learning) -> str:
    course, schooling = found.course, found.player.schooling
    seats = (
        "It takes each seat in turn, and its rival has the others"
        if found.judged_by.rotates
        else "Each has every seat, on the same deals"
    )
    return small_print(
        f"One player trained over {len(schooling.variants)} variants, which count alike."
        if schooling.variants[1:]
        else "",
        f'It began by imitating "{course.teacher.short}".' if course.teacher else "",
        f'It sees what "{schooling.advisor}" would do, and may overrule it.' if schooling.advisor else "",
        f'Its sign of progress was "{found.sign_of_progress}".' if found.sign_of_progress else "",
        f"{seats}: {found.trial_games:,} fresh games a policy, seed {found.seed}; intervals are 95%.",
        "Forced moves are not counted, and a player that is denied a kind of move does not train for that.",
        *(f'"{name}" is left out, since it failed against the player: {error}' for name, error in found.failed.items()),
        cautions(course.plans),
    )


def _figure(found: Learning, standing: Standing) -> str:
    metric = found.judged_by.metric
    if metric.name in ("payoff", "won") and metric.is_rate:
        return wins_in_words(percent(standing.own), standing.split)
    return f"brings {subject(metric)} to {metric.in_words(standing.own)}"


def _strength(found: Learning) -> str:
    standing, metric = found.at_random, found.judged_by.metric
    games = counted(found.player.schooling.games, "game")
    opening = f"After {games} of self-play, the learned player {_figure(found, standing)}"
    if found.judged_by.rotates:
        opening += " against random play"
    else:
        opening += f", against {metric.in_words(standing.theirs)} for random play"
    if sign(standing.lead) > 0:
        return f"{opening}."
    return f"{opening}: it has not detectably learned anything. Choices may matter little, or it may need more games."


def _against_own(found: Learning) -> str:
    if not found.own:
        return ""
    metric, (name, standing) = found.judged_by.metric, min(found.own.items(), key=lambda pair: pair[1].lead.estimate)
    who = f'"{name}"' + (", the strongest of the game's own policies," if len(found.own) > 1 else "")
    mine, theirs = metric.both_in_words(standing.own, standing.theirs)
    figures = f"{mine} to {theirs}{' each' if found.judged_by.rotates and found.plan.seats > 2 else ''}"
    if sign(standing.lead) > 0:  # this is its least lead, so it needs no allowance for the others
        return f"It beats {who} by {figures}, so findings played by that policy may miss what a practised player finds."
    if sign(standing.lead, len(found.own)) < 0:
        has_tried = found.course.teacher and found.course.teacher.short == name
        advice = "" if has_tried else f'; start="{name}" begins from that policy'
        return f"It loses to {who} by {figures}, so it shows no exploit{advice}."
    hiding = at_most(metric, largest(standing.lead))
    return f"It cannot be told apart from {who} at {figures}; a gap of up to {hiding} could be hiding."


def _end(found: Learning) -> str:
    if found.interrupted:
        return "Training was interrupted, and this is its best self so far."
    # One that has learned nothing may only have been pushing up a column that does not lead to a win.
    is_gaining = found.player.schooling.still_improving and sign(found.at_random.lead) > 0
    return "It was still improving, so more games should make it stronger." if is_gaining else ""


def _habits(moves: pd.DataFrame) -> str:
    def commonest(phase: str) -> str:
        times = moves[phase].nlargest(MOST_NAMED)
        told = times[times >= max(OFTEN, LEADING * times.max())]
        return listed(f'"{move}" ({rounded(each, digits=2)})' for move, each in told.items())

    early, late = commonest("early"), commonest("late")
    phases = [
        f"{when} {what}" for when, what in (("in the first third are", early), ("in the last third are", late)) if what
    ]
    shunned = moves[(moves["offered"] >= FEWEST_OFFERS) & (moves["taken"] < HARDLY_EVER)].sort_values(
        "offered", ascending=False, kind="stable"
    )
    names = [f'"{move}"' for move in shunned.index[:MOST_NAMED]]
    names += [counted(len(shunned) - MOST_NAMED, "other move")] if len(shunned) > MOST_NAMED else []
    never = "hardly ever" if shunned["taken"].any() else "never"
    return small_print(
        f"Its commonest choices, in times a game, {'; and '.join(phases)}." if phases else "",
        f"It {never} chose {' or '.join(listed(names).rsplit(' and ', 1)) if names[1:] else names[0]}."
        if names
        else "",
    )


def _worth(found: Learning) -> str:
    metric = found.judged_by.metric
    clear = {kind: worth for kind, worth in found.worth.items() if sign(worth, len(found.worth)) > 0}
    told = sorted(clear, key=lambda kind: -clear[kind].estimate)
    parts = [f'{metric.change_in_words(clear[kind])} without "{kind}"' for kind in told]
    return f"It loses {listed(parts)}." if parts else ""
