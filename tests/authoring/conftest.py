from shortcuts import few_tools, sparring_partners, with_debugger  # noqa: F401
