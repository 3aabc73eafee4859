"""The look-ahead for real bodies, which keep to neither cells nor ticks.

A point or a vector is a complex number, `x + y * 1j`, in cells, whose centres are the whole numbers. Times are seconds.
"""
