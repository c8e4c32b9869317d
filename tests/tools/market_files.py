"""Writes DBN, ITCH and packet captures, from the layouts in their specifications."""
import struct

NO_PRICE = 2**63 - 1
DAY = 86400 * 10**9
JULY_1 = 19905 * DAY  # Of 2024.
SCHEMAS = {"mbo": 0, "mbp-1": 1, "mbp-10": 2, "tbbo": 3, "trades": 4, "ohlcv-1m": 6, "definition": 9, "bbo-1s": 18,
           "mixed": 0xFFFF}


def dbn_metadata(schema, version=3, mappings=(), ts_out=False, by_id=False):
    """`mappings` are (the symbol asked for, first date, end date, what that was found to be)."""
    size = 22 if version == 1 else 71
    body = struct.pack("<16sH24x", b"TEST.FEED", SCHEMAS[schema])
    kinds = (0, 1, ts_out) if by_id else (1, 0, ts_out)
    body += struct.pack("<8x3B47x", *kinds) if version == 1 else struct.pack("<3BH53x", *kinds, size)
    body += struct.pack(f"<2I{size}s3I", 0, 1, b"ASKED", 0, 0, len(mappings))
    for asked, first, end, found in mappings:
        body += struct.pack(f"<{size}s3I{size}s", asked.encode(), 1, first, end, found.encode())
    body += bytes(-len(body) % 8 if version == 3 else 0)
    return b"DBN" + struct.pack("<BI", version, len(body)) + body


def dbn_record(rtype, instrument, ts_event, body):
    return struct.pack("<BBHIQ", 4 + len(body) // 4, rtype, 2, instrument, ts_event) + body


def dbn_quote(ts_recv, price, size, instrument=7, rtype=0, levels=(), tail=b""):
    """A trade, or with `levels` of (bid, ask, their sizes, their counts), a change of the book."""
    body = struct.pack("<qIccBBQiI", price, size, b"T", b"B", 130, 1, ts_recv, -5, 4_000_000_000)
    return dbn_record(rtype, instrument, ts_recv - 1, body + b"".join(struct.pack("<2q4I", *x) for x in levels) + tail)


ITCH_BODIES = {"S": "c", "R": "8sccIcc2s5cIc", "H": "8scc4s", "Y": "8sc", "L": "4s8s3c", "V": "3Q", "W": "c",
               "K": "8sIcI",
               "J": "8s4I", "h": "8scc", "A": "QcI8sI", "F": "QcI8sI4s", "E": "QIQ", "C": "QIQcI", "X": "QI", "D": "Q",
               "U": "QQII", "P": "QcI8sIQ", "Q": "Q8sIQc", "B": "Q", "I": "QQc8s3Icc", "N": "8sc", "O": "8sc3IQ2I"}


def itch(kind, locate, ts, *fields):
    """With its size before it."""
    values = [field.encode().ljust(1 if len(field) == 1 else 8) if isinstance(field, str) else field
              for field in fields]
    message = struct.pack(f">cHH6s{ITCH_BODIES[kind]}", kind.encode(), locate, 3, ts.to_bytes(6, "big"), *values)
    return struct.pack(">H", len(message)) + message


def itch_listing(locate, stock):
    return itch("R", locate, 0, stock, "Q", "N", 100, "N", "C", "Z ", "P", "N", " ", "1", "N", 0, "N")


def mold(sequence, messages, session=b"SESSION001"):
    return session + struct.pack(">QH", sequence, len(messages)) + b"".join(messages)


def ip(payload, version=4, protocol=17):
    udp = struct.pack(">4H", 1, 2, 8 + len(payload), 0) + payload
    if version == 6:
        return struct.pack(">IHBB32x", 6 << 28, len(udp), protocol, 1) + udp
    return struct.pack(">BxH2xHBB10x", 0x45, 20 + len(udp), 0x4000, 1, protocol) + udp


def ethernet(payload, tags=0, version=4, protocol=17):
    kind = b"\x08\x00" if version == 4 else b"\x86\xdd"
    return bytes(12) + b"\x81\x00\x00\x07" * tags + kind + ip(payload, version, protocol) + b"FCS!"


def pcap(frames, link=1, order="<"):
    """Packet n comes n microseconds into July."""
    return struct.pack(f"{order}IHH8xII", 0xA1B2C3D4, 2, 4, 65535, link) + b"".join(
        struct.pack(f"{order}4I", JULY_1 // 10**9, n, len(frame), len(frame)) + frame
        for n, frame in enumerate(frames, 1))


def pcapng(frames):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack("<II", kind, 12 + len(body)) + body + struct.pack("<I", 12 + len(body))

    start = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1)) + block(1, struct.pack("<H2xI", 1, 65535))
    return start + b"".join(block(6, struct.pack("<5I", 0, *divmod(JULY_1 // 1000 + n, 2**32), len(frame),
                                                 len(frame)) + frame)
                            for n, frame in enumerate(frames, 1))
