"""A fit in words."""

from collections.abc import Sequence

from sim.analysis.core.wording import cautions, small_print, take_care
from sim.analysis.plays.fit.measure import Estimation
from sim.analysis.plays.observations import log_notes
from sim.kit.phrases import counted, listed, rounded

WIDER = 1.25  # a range over the worlds is worth saying if it is this much wider


def sentence(found: Estimation, warnings: Sequence[str], grouped: bool) -> str:
    alone = (
        "All the plays are by one group, so this describes that group alone." if grouped and found.groups == 1 else ""
    )
    return small_print(_answer(found), *warnings, alone, take_care(found.doubts))


def detail(found: Estimation) -> str:
    return small_print(
        f"Fitted to: {', '.join(dict.fromkeys(found.observed['column']))}.",
        *log_notes(found.log),
        "This replaces the earlier fit; pass its plays too if they should still count." if found.replaces_a_fit else "",
        cautions([found.plan]),
        f"Ranges are 95% intervals. Seed {found.seed}.",
    )


def _answer(found: Estimation) -> str:
    plan, table, beyond = found.plan, found.table, found.beyond
    source = counted(table["n"].iloc[0], "play") + (f" by {found.groups} groups" if found.groups > 1 else "")
    source += f" ({len(found.log.left_out):,} left out)" if found.log.left_out else ""
    labels = {name: plan.game.all_dials[name].label for name in table.index}

    def span(low: float, high: float) -> str:
        doubt = (high - low) / 11
        return f"{rounded(low, doubt)} to {rounded(high, doubt)}"

    clauses, wider = [], []
    for row in table.itertuples():
        label, ends = labels[row.Index], span(row.low, row.high)
        if row.identified:
            about = rounded(row.estimate, (row.high - row.low) / 11)
            clauses.append(f"{label} is about {about}" + (f", and could be {ends}" if row.high > row.low else ""))
        else:
            clauses.append(f"we cannot pin {label} down (anything from {ends} fits)")
        if row.identified and row.assumed_high - row.assumed_low > WIDER * (row.high - row.low):
            whose = "it" if len(table) == 1 else label
            wider.append(f"{whose} could be {span(min(row.low, row.assumed_low), max(row.high, row.assumed_high))}")
    sentences = [f"From {source}, {'; '.join(clauses)}."]
    for name, edges in beyond.items():
        if edges:
            at = listed(f"{edge:,.6g}" for edge in edges.values())
            sentences.append(
                f"The search stopped at {at}, and {labels[name]} may be {' or '.join(edges)}: give it a wider range."
            )
    if wider and found.others_vary:
        sentences.append(f"If the other assumed inputs are off too, {listed(wider)}.")
    if found.confounded:
        confounded = listed(labels[name] for name in found.confounded)
        sentences.insert(0, f"The plays cannot tell {confounded} apart, since one makes up for another.")
        sentences.append("Set one of them, or record a result that only one of them moves.")
    if not found.fits:
        return small_print("The model does not fit these plays, so do not rely on this.", *sentences)
    return small_print(*sentences, "The plays are consistent with the model.")
