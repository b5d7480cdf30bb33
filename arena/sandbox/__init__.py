"""Starting, confining and measuring a child process. It knows no game."""
