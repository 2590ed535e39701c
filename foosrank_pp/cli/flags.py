"""The library names a setting as Python spells it, in backticks. Here that becomes the flag."""

import ast
import re
import shlex
from functools import cache
from typing import Any

# Text in double quotes is the user's own, and is matched only to be passed over.
_SETTING = re.compile(r'(?<![\w=])"[^"\n]*(?<!=)"|`(?P<name>[a-z][a-z0-9_]*)(?:=(?P<value>[^`\n]+))?`')


def as_flags(text: str) -> str:
    """`prior_sd` as --prior-sd, `engine="laplace"` as --engine laplace, and so on for every option."""
    return _SETTING.sub(_flag, text) if "`" in text else text


@cache
def _options() -> dict[str, Any]:
    """The options of all commands, under their flag's name and their keyword."""
    from typer.main import get_command

    from foosrank_pp.cli.app import app

    found: dict[str, Any] = {}
    commands: list[Any] = [get_command(app)]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        for option in command.params:
            if option.opts[0].startswith("--"):
                name = option.opts[0][2:].replace("-", "_")
                # A repeated --prior is `priors`.
                found = {option.name: option} | ({f"{name}s": option} if option.multiple else {}) | found
                found[name] = option
    return found


def _flag(setting: re.Match[str]) -> str:
    if not setting["name"] or (option := _options().get(setting["name"])) is None:
        return setting[0]
    flag: str = option.opts[0]
    if setting["value"] is None:
        return flag
    try:
        value = ast.literal_eval(setting["value"])
    except (ValueError, SyntaxError, TypeError):
        # A placeholder, as in `aliases=FILE`.
        return f"{flag} {setting['value']}"
    if value is False and f"no_{setting['name']}" in _options():
        return f"--no-{flag[2:]}"
    if isinstance(value, bool):
        return flag if value else next(iter(option.secondary_opts), f"no {flag}")
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    items = [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
    return " ".join(
        f"{flag} {shlex.quote(item)}" for item in (items if option.multiple else [",".join(items) or "none"])
    )
