"""What a rollout costs, in seconds. Each term adds to `costs`, which has a place for each sample."""
