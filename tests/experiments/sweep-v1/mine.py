import skittish as sk


class Mine(sk.BaseNavigator):
    def decide(self, position, opponents, obstacles):
        if self.seed == 1:
            raise ValueError("no")
        return sk.Decision(sk.shortest_route(self.grid, position, self.goal).cells[1])
