"""The map: grids, moves, distance fields, routes, sight, and metres to cells."""
