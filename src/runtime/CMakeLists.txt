# The layers, lowest first. Each includes only those before it.
omnisan_layer(base)
omnisan_layer(depot base)
