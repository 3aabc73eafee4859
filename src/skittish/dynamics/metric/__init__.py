"""How bodies move in metres and seconds. Points and vectors are complex numbers, as in `skittish.world.raster`."""
