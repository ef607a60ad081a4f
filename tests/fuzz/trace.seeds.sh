#!/usr/bin/env bash
# The stored traces and their cuts, unpacked so that changes reach the records, once for each output.
set -euo pipefail

for trace in "$ROOT"/tests/compat/*/*.gprof; do
    cut=cut-$(basename "$(dirname "$trace")")-$(basename "$trace")
    "$BUILD/bin/gprofctl" export "$trace" --format gprof -o "$cut" 2>/dev/null
done

python3 - "$ROOT"/tests/compat/*/*.gprof cut-*.gprof <<'END'
import ctypes, pathlib, struct, sys

zstd = ctypes.CDLL("libzstd.so.1")
for path in map(pathlib.Path, sys.argv[1:]):
    data, blocks, at = path.read_bytes(), b"", 16
    while at + 24 <= len(data):
        magic, kind, packed, stored, size, _ = struct.unpack_from("<4sHHIIQ", data, at)
        block = data[at + 24 : at + 24 + stored]
        if packed:
            plain = ctypes.create_string_buffer(size)
            zstd.ZSTD_decompress(plain, ctypes.c_size_t(size), block, ctypes.c_size_t(stored))
            block = plain.raw
        blocks += struct.pack("<4sHHIIQ", magic, kind, 0, size, size, 0) + block
        at += 24 + stored
    for output in range(6):
        pathlib.Path(f"{path.parent.name}{path.stem}-{output}").write_bytes(data[:12] + struct.pack("<I", output) + blocks)
END
