"""The pipeline of every writing command: spec, render, plan, apply."""
