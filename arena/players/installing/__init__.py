"""A submission's dependencies and wheels, which uv installs."""
