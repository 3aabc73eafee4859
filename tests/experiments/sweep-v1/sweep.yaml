scenarios: [{map: rooms, size: 12}, hall.txt, hunt.yaml]
navigators: [{name: costmap, weight: 30}, "mine.py:Mine"]
seeds: 3
