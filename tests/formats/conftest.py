import pytest

SPLICES = [b"", b"\0", b"\xff", b"9" * 12, b"-1", b"1e999", b"nan", b"\n", b"\r", b" ", b"\t", b"\xc3\xa9", b"\xc2\xb2"]
SPLICES += [bytes([mark]) for mark in b"[]{}:,;\"'#&*!|?%.0a"] + [b"!!set ", b"!!binary ", b"<<: ", b"null", b"- "]


@pytest.fixture(scope="session")
def mutate():
    """Damages bytes in a few places, as a `random.Random` decides."""

    def mutate(content, random):
        for _ in range(random.randint(1, 3)):
            at, cut = random.randint(0, len(content)), random.choice([0, 1, 1, 1, 4, 10**6])
            content = content[:at] + random.choice([random.randbytes(1), *SPLICES]) + content[at + cut :]
        return content

    return mutate
