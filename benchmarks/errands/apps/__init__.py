"""One module for each application, with its errands."""

from benchmarks.errands.apps import (
    actual,
    ihatemoney,
    kanboard,
    nodered,
    oscar,
    post,
    redmine,
    roundcube,
    survey,
    tiddlywiki,
    trac,
    tryton,
)

APPLICATIONS = [
    module.APPLICATION
    for module in (
        roundcube,
        redmine,
        kanboard,
        oscar,
        actual,
        survey,
        tryton,
        ihatemoney,
        tiddlywiki,
        trac,
        nodered,
        post,
    )
]
