import hypothesis

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=30, database=None
)
hypothesis.settings.load_profile("seeded")

pytest_plugins = ["tests.fixtures.people", "tests.fixtures.work", "tests.fixtures.browser"]
