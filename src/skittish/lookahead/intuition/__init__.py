"""Intuition: a small network's guess at the chance of arriving from a position, whatever the opponents are like.

Imagination is only as good as the belief. This needs none: it was learned in games against made-up opponents (see
`training/` in the repository), and sees only where they stand and some running averages of what they have done.
The weights fit these features exactly, so a change to one needs `make train`.
"""
