"""Keeps the state of a harness run and decides its next step. Standard library only, Python 3.9.

The words that this package uses:

    run        one requirement on its way from planning to finished code
    conductor  the model in the main session, which runs this script and starts the agents
    agents     the planner, the generator (which writes the code) and the evaluator
    sprint     a part of the work that is built and evaluated by itself
    contract   the list of what must be true when a sprint is done
    round      one attempt at a sprint: building, the gate and an evaluation
    gate       the project's own type check, lint and tests
    brief      the page that tells an agent its task
    reply      the JSON that an agent or the person gives at a step
    trail      the run's folder in the project, with its state and its Markdown pages

Start reading at commands.py, and go on to steps.py.
"""
