"""Finding games, hooks and strategies, and installing submitted packages."""
