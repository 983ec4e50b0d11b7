"""Experiments know the built-in names, which a user's file may have taken for its own."""

from dataclasses import replace

from boundcalc.numeric.context import Context


def in_released_names(context: Context) -> Context:
    """For a question about the built-in papers alone, whose bare names are theirs."""
    catalogue, _ = context.catalogue.in_released_names()
    values = {catalogue.key(word): value for word, value in context.parameters.items()}
    return replace(context, catalogue=catalogue, parameters=values)


def for_experiment(context: Context, name: str) -> tuple[Context, str]:
    """For an experiment on any entry, with that entry's key. Its symbols go by their roles."""
    name = context.catalogue[name].name
    focused = context.catalogue.focused(context.reading(name)[1])
    catalogue, keys = focused.in_released_names()
    values = {keys.get(key := focused.key(word), key): v for word, v in context.parameters.items()}
    return replace(context, catalogue=catalogue, parameters=values), keys.get(name, name)
