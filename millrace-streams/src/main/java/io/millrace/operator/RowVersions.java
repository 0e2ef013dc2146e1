package io.millrace.operator;

import java.nio.ByteBuffer;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/** The rows that only Millrace writes begin with the version of their format. */
public final class RowVersions {
    private RowVersions() {}

    /** The rest of a row. No exception handler may skip one of another version, since that would lose it. */
    public static ByteBuffer after(byte version, byte @Nullable [] row, String store) {
        if (row == null || row.length == 0 || row[0] != version) {
            throw new ProcessorStateException(
                    "Store '%s' has a row that is not of format version %d. Run the release of Millrace that wrote it, or a later one."
                            .formatted(store, version));
        }
        return ByteBuffer.wrap(row).position(1);
    }
}
