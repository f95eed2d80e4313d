def choose(position, depth):
    return position.moves()[0]
