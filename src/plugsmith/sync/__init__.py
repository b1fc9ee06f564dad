"""Brings files on disk in line with what is wanted. It is the only writer."""
