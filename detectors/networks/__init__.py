"""The networks, in torch. Only training and the torch back end import them."""
