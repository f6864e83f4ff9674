"""The stated limits. Input past one is refused, never cut."""

DOCUMENT_CHARACTERS = 10_000_000
WINDOW_ENTITIES = 256
EXAMPLES = 50_000
RELATIONS = 1_000
