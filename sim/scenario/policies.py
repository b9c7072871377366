"""What `policy=` may be, read into one checked description for each seat."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim.engines.choosing import engine_for
from sim.engines.holdings import denied_rows
from sim.engines.learned import learned
from sim.engines.network.player import Player
from sim.engines.plan import JUDGE, LEARNED, ROLLOUT, WITHOUT, PolicySpec
from sim.inputs import values
from sim.inputs.dials import read_single
from sim.inputs.values import Unreadable
from sim.kit.declaring.description import Description
from sim.kit.errors import InputError, did_you_mean
from sim.scenario.registry import named_policies, policies_of
from sim.scenario.user_code import code_digest, load_file


def read_policies(game: Description, policy: Any, folder: Path = Path()) -> tuple[PolicySpec, ...]:
    """One policy for all seats, or a list with one for each. None is the game's default."""
    each = policy if isinstance(policy, list | tuple) else [game.default_policy if policy is None else policy]
    return tuple(read_policy(game, one, folder) for one in each)


def read_policy(game: Description, policy: Any, folder: Path = Path()) -> PolicySpec:
    if isinstance(policy, PolicySpec):
        return engine_for(game).admit(policy)
    if callable(policy):
        name = getattr(policy, "__name__", type(policy).__name__)
        return _checked(game, PolicySpec(name, policy, named=False), {}, folder)
    if not isinstance(policy, str):
        raise InputError(f"A policy is a name, a function, or a list with one for each seat, not {policy!r}.")
    if saved := re.fullmatch(r"([^=]*?\.npz)(?::(.*))?", policy.strip(), re.I | re.S):
        spec, typed = _saved_player(game, (folder / saved[1]).resolve()), saved[2] or ""
    elif in_file := re.fullmatch(r"([^=]*?\.py)(?::([^:]*))?(?::(.*))?", policy.strip(), re.I | re.S):
        spec, typed = _from_file(folder / in_file[1], (in_file[2] or "").strip()), in_file[3] or ""
    else:
        name, _, typed = (part.strip() for part in policy.partition(":"))
        known = {LEARNED: learned, **named_policies(game)}
        found = next((option for option in known if option.lower() == name.lower()), None)
        if found is None:
            able = [*policies_of(game), LEARNED]
            raise InputError(f'{game.name} has no policy "{name}".{did_you_mean(name, able)} It has {", ".join(able)}.')
        spec = PolicySpec(found, known[found])
    pairs = [part.partition("=") for part in typed.split(",") if part.strip()]
    settings = {name.strip(): value.strip() for name, _, value in pairs}
    if len(settings) < len(pairs) or not all(sign for _, sign, _ in pairs):
        raise InputError(f'Policy "{policy}": give each parameter once, as in "{spec.name}:a=1,b=2".')
    return _checked(game, spec, settings, folder)


def learned_policy(game: Description, player: Player) -> PolicySpec:
    """A player as a policy, with the advisor that it learned with."""
    name = player.schooling.advisor
    if player.schooling.game != game.name:
        raise InputError(f"This player learned {player.schooling.game}, not {game.name}. Learn one for this game.")
    if name and (name.partition(":")[0] not in named_policies(game) or re.search(r"\.(py|npz)", name, re.I)):
        raise InputError(f'This player takes advice from the policy "{name}", which {game.name} lacks. Learn it again.')
    advisor = read_policy(game, name) if name else None
    return engine_for(game).admit(
        PolicySpec("learned player", learned, False, code=player.digest, player=player, advisor=advisor)
    )


def _saved_player(game: Description, path: Path) -> PolicySpec:
    return replace(learned_policy(game, Player.load(path)), name=str(path), named=True, file=path)


def _from_file(path: Path, name: str) -> PolicySpec:
    module = load_file(path)
    if not callable(getattr(module, name, None)):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        raise InputError(f'{path} has no policy "{name}".{did_you_mean(name, own)} Write "{path.name}:NAME".')
    return PolicySpec(f"{path.resolve()}:{name}", getattr(module, name), file=path.resolve(), code=code_digest(module))


def _checked(game: Description, spec: PolicySpec, settings: Mapping[str, Any], folder: Path) -> PolicySpec:
    spec = with_settings(game, engine_for(game).admit(spec), settings, folder)
    if spec.looks_ahead and not spec.rollout:
        spec = with_settings(game, spec, {ROLLOUT: usual_rollout(game)})
    return spec


def usual_rollout(game: Description) -> str:
    """The default policy, unless the engine cannot have it play imagined games."""
    default = named_policies(game).get(game.default_policy)
    able = default and engine_for(game).admit(PolicySpec(game.default_policy, default)).plays_out
    return game.default_policy if able else "random"


def with_settings(
    game: Description, spec: PolicySpec, settings: Mapping[str, Any], folder: Path = Path()
) -> PolicySpec:
    """The same policy with some parameters changed."""
    for name, value in sorted(settings.items(), key=lambda pair: pair[0] != ROLLOUT):
        if not spec.takes(name):
            known = [*spec.parameters, *filter(spec.takes, (ROLLOUT, JUDGE, WITHOUT))]
            raise InputError(
                f'Policy "{spec.name}" has no parameter "{name}".{did_you_mean(name, known)} It has {", ".join(known)}.'
            )
        try:
            spec = _with_setting(game, spec, name, value, folder)
        except Unreadable as error:
            raise InputError(f'Policy "{spec.name}", parameter "{name}": {error}') from None
    if JUDGE in settings and ROLLOUT not in settings and spec.judge and spec.judge.is_learned:
        return replace(spec, rollout=spec.judge)
    return spec


def _with_setting(game: Description, spec: PolicySpec, name: str, value: Any, folder: Path) -> PolicySpec:
    if name == WITHOUT:
        kinds = game.action_kinds
        typed = value if values.is_list(value) else values.text(value).split("+")
        # An analysis may deny a seat a row, and the command that replays its game says so.
        rows = tuple(each for each in map(str, typed) if denied_rows([each]))
        if unknown := denied_rows(rows).keys() - game.in_play.keys():
            raise Unreadable(f'{game.name} has no table "{min(unknown)}".')
        typed = [each for each in typed if each not in rows]
        if not kinds and set(typed) - {"", "none"}:
            raise Unreadable(f"{game.name} lists no kinds of move. A game in Python lists them in `move_kinds`.")
        named = tuple(values.choice(kind, kinds) for kind in typed if kind not in ("", "none"))
        return replace(spec, without=named + rows)
    if name in spec.parameters:
        dial = spec.parameters[name]
        return replace(spec, settings={**spec.settings, name: read_single(dial, value) if dial else _guessed(value)})
    if name == JUDGE:
        return replace(spec, judge=_judge(game, value, folder))
    if name == ROLLOUT:
        rollout = read_policy(game, value, folder) if value != spec.name else spec
        if not rollout.plays_out:
            raise Unreadable("games are played out by a policy that does not itself look ahead, compiled if they are.")
        return replace(spec, rollout=rollout)
    base = spec.rollout or read_policy(game, usual_rollout(game))
    return replace(spec, rollout=with_settings(game, base, {name.partition(".")[2]: value}))


def _judge(game: Description, value: Any, folder: Path) -> PolicySpec:
    if isinstance(value, str) and (in_file := re.fullmatch(r"(.*\.py):(\w*)", value.strip(), re.I)):
        judge = _from_file(folder / in_file[1], in_file[2])
    elif callable(value) and not isinstance(value, PolicySpec):
        judge = PolicySpec(getattr(value, "__name__", type(value).__name__), value, named=False)
    elif not (judge := read_policy(game, value, folder)).is_learned:
        raise Unreadable(f'a judge is "{LEARNED}", a saved player, or a function of the view as in "file.py:NAME".')
    if not judge.is_learned and hasattr(judge.target, "py_func"):
        raise Unreadable("a judge is a plain Python function, not a compiled one.")
    return judge


def _guessed(value: Any) -> Any:
    """A Python policy's parameter: a number if it reads as one."""
    if not isinstance(value, str):
        return value
    try:
        number = values.number(value, -math.inf, math.inf)
    except Unreadable:
        return {"true": True, "false": False}.get(value.lower(), value)
    return int(number) if re.fullmatch(r"[+-]?\d+", value) else number
