package io.millrace.state.memory;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Many rows in one RocksDB value, as {@code docs/internals/formats.md} describes. An entry without a value stands for an absent row. */
final class RowParts {
    /** A part ends with the row that takes it past this size, so that no single value is as large as a commit. */
    private static final int PART_BYTES = 1 << 20;

    private RowParts() {}

    /** Takes as many rows as make one part. */
    static byte[] encodeNext(Iterator<Entry> rows) {
        ByteArrayOutputStream part = new ByteArrayOutputStream();
        while (rows.hasNext() && part.size() < PART_BYTES) {
            Entry row = rows.next();
            byte[] value = row.value == null ? RowLayout.NO_BYTES : DiskCodec.encode(row);
            int addressLength = row.key.length + row.layout.suffixLength;
            ByteBuffer head = ByteBuffer.allocate(2 * Integer.BYTES + addressLength);
            row.layout.putInKeyOrder(head.putInt(addressLength), row.key, row.time, row.minor);
            part.writeBytes(head.putInt(value.length).array());
            part.writeBytes(value);
        }
        return part.toByteArray();
    }

    static List<Entry> decode(RowLayout layout, byte[] part) {
        List<Entry> rows = new ArrayList<>();
        ByteBuffer in = ByteBuffer.wrap(part);
        while (in.hasRemaining()) {
            Entry address = layout.readInKeyOrder(ByteBuffer.wrap(RowLayout.take(in, in.getInt())));
            byte[] value = RowLayout.take(in, in.getInt());
            rows.add(value.length == 0 ? address : DiskCodec.decode(value, address));
        }
        return rows;
    }
}
