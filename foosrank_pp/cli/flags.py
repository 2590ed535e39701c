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
def _options_with(name: str) -> dict[str, Any]:
    """The options of the first command that has this one, under their flag's name and their keyword."""
    from foosrank_pp.cli.app import every_command

    for command in every_command():
        flags = {o.opts[0][2:].replace("-", "_"): o for o in command.params if o.opts[0].startswith("--")}
        # A repeated --prior is `priors`.
        plurals = {f"{flag}s": option for flag, option in flags.items() if option.multiple}
        if name in (options := plurals | {option.name: option for option in flags.values()} | flags):
            return options
    return {}


def _flag(setting: re.Match[str]) -> str:
    if not setting["name"] or not (options := _options_with(setting["name"])):
        return setting[0]
    option = options[setting["name"]]
    flag: str = option.opts[0]
    if setting["value"] is None:
        return flag
    try:
        value = ast.literal_eval(setting["value"])
    except (ValueError, SyntaxError, TypeError):
        # A placeholder, as in `aliases=FILE`.
        return f"{flag} {setting['value']}"
    if value is False and f"no_{setting['name']}" in options:
        return f"--no-{flag[2:]}"
    if isinstance(value, bool):
        return flag if value else next(iter(option.secondary_opts), f"no {flag}")
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    items = [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
    words = items if option.multiple else [",".join(items) or "none"]
    return " ".join(f"{flag} {shlex.quote(word)}" for word in words)
