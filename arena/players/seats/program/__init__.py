"""The seat of a program in any language, and the line protocol of docs/reference/programs.md.

It is not JSON, because a starter must build with only the standard library of C++, Java or Rust. An
answer has a marker and an id, so that a stray print or a late answer is never taken for a move.
"""
