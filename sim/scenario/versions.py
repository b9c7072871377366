"""What to say when something that was stored under one version of a game's rules is played under another."""

from dataclasses import replace

from sim.engines.plan import Plan
from sim.inputs.reading import LOG
from sim.inputs.scenario_files import FITTED_FORMAT, ScenarioFile
from sim.kit._runtime.modules import is_own

BUNDLED_RULES_AT_FORMAT_2 = 2


def with_remarks(plan: Plan, *remarks: str) -> Plan:
    return replace(plan, remarks=tuple(filter(None, remarks)))


def announced(plan: Plan) -> Plan:
    """Not every analysis prints remarks, so they are also said as a doubt about a file is."""
    for remark in plan.remarks:
        LOG.warning("%s", remark)
    return plan


def other_rules(what: str, then: int, plan: Plan) -> str:
    now = plan.game.version
    said = f"{what} was made under version {then} of the rules of {plan.game.name}, and is played under version {now}"
    return "" if then == now else f"{said}, so its figures may differ from those it gave then."


def remark_on(file: ScenarioFile, plan: Plan) -> str:
    """A file that a person wrote gives neither a format nor a version, and means whatever the rules now are."""
    then, now = file.rules_version, plan.game.version
    if then is None and file.format == FITTED_FORMAT and is_own(plan.game.home.entry_point):
        then = BUNDLED_RULES_AT_FORMAT_2
    if then is not None:
        remark = other_rules(file.path.name, then, plan)
    elif file.format and now != 1:
        remark = (
            f"{file.path.name} does not say under which version of the rules of {plan.game.name} it was made. They "
            f"are now at version {now}, so its figures may differ from those it gave then."
        )
    else:
        remark = ""
    return (
        remark
        and f"{remark} Fit or tune again any values that came from that, and write rules_version = {now!r} in it."
    )
