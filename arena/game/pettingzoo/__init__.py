"""PettingZoo's environments, as `pettingzoo:NAME`. They need the `pettingzoo` extra."""
