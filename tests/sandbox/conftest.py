from shortcuts import few_tools, sparring_partners  # noqa: F401
