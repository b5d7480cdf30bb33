"""The tournament file, who meets whom, and the statistics of the result."""
