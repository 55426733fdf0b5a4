"""Takes protobuf messages apart and puts them together, with no schema."""


def varint(number):
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes([*out, number])


def fields(data):
    """(tag, integer or bytes) for each field. Fixed-width fields are left out."""
    at, found = 0, []

    def number():
        nonlocal at
        value = shift = 0
        while True:
            value |= (data[at] & 127) << shift
            at, shift = at + 1, shift + 7
            if data[at - 1] < 128:
                return value

    while at < len(data):
        tag, wire = divmod(number(), 8)
        if wire == 0:
            found.append((tag, number()))
            continue
        size = number() if wire == 2 else {1: 8, 5: 4}[wire]
        if wire == 2:
            found.append((tag, data[at : at + size]))
        at += size
    return found


def header(tag, size):
    """What comes before the `size` bytes of a field."""
    return varint(tag * 8 + 2) + varint(size)


def message(parts):
    return b"".join(
        varint(tag * 8) + varint(value)
        if isinstance(value, int)
        else header(tag, len(value)) + value
        for tag, value in parts
    )
