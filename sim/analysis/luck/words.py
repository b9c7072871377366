"""What `luck` found, in words."""

from sim.analysis.core.contests import even_share, has_rivals
from sim.analysis.core.differences import sign
from sim.analysis.core.wording import cautions, meaning, small_print, subject, take_care, wins_in_words
from sim.analysis.luck.measure import Luck, Upsets
from sim.analysis.luck.setups import PLAYINGS
from sim.engines.chance import DECISIONS
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, listed, percent

MOST_SOURCES, MOST_TRAITS = 4, 2
SMALL = 0.005
MOSTLY_TOGETHER = 0.5  # of a source's share, that it makes alone
PARTLY_TOGETHER = 1.25  # the sum of the totals, which is 1 if each source acts alone
ENTANGLED = (
    "Here they partly act together: drawing one anew also changes how the others fall. So taking one out of the game "
    "may remove less luck than its share."
)


def sentence(found: Luck) -> str:
    if found.varies:
        answer = [
            _sources(found),
            _idle(found),
            _shifting(found),
            _decisions(found),
            setup_in_words(found),
            traits_in_words(found),
        ]
    elif not found.measure.moments.n:
        answer = [f"No game had a value for {found.metric.label}, so there is no luck in it to share out."]
    elif found.measure.is_constant:
        answer = [f"{capital(found.metric.label)} came out the same in every game, so no luck shows in it."]
    else:
        answer = [f"Cannot tell yet: {found.metric.label} hardly ever varies. Play more games."]
    return small_print(*answer, upsets_in_words(found, found.upsets) if found.upsets else "", take_care(found.doubts))


def in_brief(found: Luck) -> str:
    """The sources if there are several, the setup if it matters, and the weaker player."""
    sources = _sources(found) if sum(each.changes > 0 for each in found.shares.values()) > 1 else ""
    setup = f"With these players, the setup alone decides {percent(found.setups.share)} of the variation."
    setup = setup if found.setups.worst else ""
    decisions = _decisions(found) if sources and found.shares[DECISIONS].changes else ""
    return small_print(sources, decisions, setup, upsets_in_words(found, found.upsets) if found.upsets else "")


def detail(found: Luck) -> str:
    measure = found.measure
    setups = f", and {found.setups.share.n:,} setups played {PLAYINGS} times each" if found.setups.share.n else ""
    missing = measure.games - measure.moments.n
    return small_print(
        meaning(found.metric),
        "A share is a part of the variance. What several sources do only together is split evenly between them.",
        ENTANGLED if sum(each.total.estimate for each in found.shares.values()) > PARTLY_TOGETHER else "",
        f'"{DECISIONS}" is the chance in the players\' own choices, and not the worth of playing well.',
        "The setup is all that chance has settled by the first decision, including the order of any deck that is "
        "shuffled by then, so its share overlaps those of the sources.",
        "The worst and best setups were measured again after they were picked." if found.setups.worst else "",
        f"{missing:,} of {measure.games:,} games have no value, and count as average ones, which gives a share to "
        "whatever decides that."
        if missing
        else "",
        f"{found.deals:,} deals{setups}, seed {found.seed}; intervals are 95%.",
        found.endings.unfinished(),
        cautions([found.plan]),
    )


def _share(share: Estimate) -> str:
    return percent(share) if share.low > 0 or share.estimate >= 0.1 else f"at most {percent(max(share.high, 0.01))}"


def _sources(found: Luck) -> str:
    active = {name: each.share for name, each in found.shares.items() if name != DECISIONS and each.changes}
    if not active:
        return f"No deck, die or other chance in the rules changed {found.metric.label} in any game."
    named = [name for place, name in enumerate(active) if not place or active[name].estimate >= SMALL][:MOST_SOURCES]
    named = list(active) if len(active) == len(named) + 1 else named
    parts = [f'"{name}" {"" if place else "makes "}{_share(active[name])}' for place, name in enumerate(named)]
    if rest := [share.estimate for name, share in active.items() if name not in named]:
        parts.append(f"the rest of the rules' chance {percent(sum(rest)) if sum(rest) >= 0.01 else 'about 1% or less'}")
    return f"Of the variation in {found.metric.label}, {listed(parts)}."


def _idle(found: Luck) -> str:
    others = (name for name in found.shares if name not in (DECISIONS, *found.shifters))
    idle = [f'"{name}"' for name in others if not found.shares[name].changes]
    if not idle or len(idle) == len(found.shares) - 1:
        return ""
    return f"{listed(idle)} never changed it, and {'have' if idle[1:] else 'has'} no share."


def _shifting(found: Luck) -> str:
    sources = {name: each for name, each in found.shares.items() if name != DECISIONS}
    sure = [f'"{name}"' for name in sources if name in found.shifters]
    unsure = [f'"{name}"' for name, each in sources.items() if each.alone.high < MOSTLY_TOGETHER * each.share.low]
    return small_print(
        f"{listed(sure)} only changed which other draws were used, and {'have' if sure[1:] else 'has'} no share."
        if sure
        else "",
        f"Little of the share of {listed(unsure)} would go with {'each' if unsure[1:] else 'it'}: it comes from acting "
        "with other chance, or from changing which other draws are used."
        if unsure
        else "",
    )


def _decisions(found: Luck) -> str:
    own = found.shares[DECISIONS]
    if DECISIONS in found.shifters:
        return "None is left to decisions, which only changed which draws were used."
    if not own.changes:
        return "None is left to decisions, since on the same deal these players always came to the same result."
    return f"{capital(_share(own.share))} comes from chance in the players' decisions, which is no measure of skill."


def setup_in_words(found: Luck) -> str:
    setups, metric = found.setups, found.metric
    if not setups.worst:
        return f"The setup alone does not clearly matter: it decides at most {percent(max(setups.share.high, 0.01))}."
    worst, best = setups.worst[0], setups.best[0]
    low, high = metric.both_in_words(worst.figure, best.figure)
    return (
        f"The setup alone decides {percent(setups.share)}: {subject(metric)} is {low} from the worst setup found "
        f"(game {worst.game}), and {high} from the best (game {best.game})."
    )


def traits_in_words(found: Luck) -> str:
    parts = []
    for metric, worst, best, _ in found.setups.traits[:MOST_TRAITS]:
        is_switch = metric.is_rate and metric.index is None
        about = f'the share with "{metric.label}"' if is_switch else subject(metric)
        parts.append("{} is {} against {}".format(about, *metric.both_in_words(worst, best)))
    return f"In the worst fifth of setups against the best fifth, {listed(parts)}." if parts else ""


def upsets_in_words(found: Luck, upsets: Upsets) -> str:
    metric, name, is_weaker = upsets.metric, f'"{upsets.policy.short}"', sign(upsets.lead) < 0
    weak, usual = metric.both_in_words(upsets.weaker, upsets.usual)
    doubt = "" if is_weaker else ", so it is the stronger" if sign(upsets.lead) else ", so it is not clearly weaker"
    if not has_rivals(found.plan):
        who = f"weaker play ({name})" if is_weaker else name
        return f"With {who}, {subject(metric)} is {weak}, against {usual}{doubt}."
    who = f"A weaker player ({name})" if is_weaker else f"A {name} player"
    if not metric.is_rate:
        return f"{who} averages a payoff of {weak}, against {usual} for the others{doubt}."
    even = even_share(upsets.weaker, upsets.usual, found.plan.seats)
    return f"{who} {wins_in_words(weak, upsets.split)}, where an even share is {even:.0%}{doubt}."
