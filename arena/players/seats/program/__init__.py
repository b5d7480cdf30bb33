"""The seat of a program in any language, and the line protocol of docs/programs.md."""
