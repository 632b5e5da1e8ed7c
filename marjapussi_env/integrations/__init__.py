"""Glue for outside frameworks: a module for each, named after the extra that installs it, and what they share."""
