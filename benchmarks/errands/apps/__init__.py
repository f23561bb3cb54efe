"""One module for each application, with its errands."""

from benchmarks.errands.apps import actual, kanboard, oscar, redmine, roundcube, survey, tryton

APPLICATIONS = [module.APPLICATION for module in (roundcube, redmine, kanboard, oscar, actual, survey, tryton)]
