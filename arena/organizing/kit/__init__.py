"""`arena kit`: what a student needs, in one zip file."""
