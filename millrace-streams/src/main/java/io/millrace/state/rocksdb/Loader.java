package io.millrace.state.rocksdb;

import java.util.ArrayList;
import java.util.List;

/** Writes any number of rows to a database that nobody uses yet, holding at most 1 MiB of them and one row. */
public final class Loader {
    static final int BATCH_BYTES = 1 << 20;

    /** What a row takes on the heap beside its bytes. */
    private static final int ROW_OVERHEAD_BYTES = 64;

    private final Database database;
    private final List<byte[]> keysAndValues = new ArrayList<>();
    private long bytes;

    public Loader(Database database) {
        this.database = database;
    }

    public void put(byte[] key, byte[] value) {
        keysAndValues.add(key);
        keysAndValues.add(value);
        bytes += ROW_OVERHEAD_BYTES + key.length + value.length;
        if (bytes >= BATCH_BYTES) {
            finish();
        }
    }

    /** Writes what it still holds. */
    public void finish() {
        database.write(bytes, batch -> {
            for (int i = 0; i < keysAndValues.size(); i += 2) {
                batch.put(keysAndValues.get(i), keysAndValues.get(i + 1));
            }
        });
        keysAndValues.clear();
        bytes = 0;
    }
}
