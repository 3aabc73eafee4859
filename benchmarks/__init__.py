"""One module a topic, each with a `main()` that prints a table. Run them with `python -m benchmarks [TOPIC]...`."""
