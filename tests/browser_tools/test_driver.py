from gofer.browser_tools.driver import STEP_HELP


def test_the_help_for_the_model_stays_within_its_budget():
    assert len(STEP_HELP) <= 1600
