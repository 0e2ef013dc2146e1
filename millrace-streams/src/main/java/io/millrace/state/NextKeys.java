package io.millrace.state;

import java.util.Iterator;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The keys of the next few records, for stores to prepare for. */
public final class NextKeys {
    /** How many records it covers at most. */
    public static final int MAX = 32;

    private final byte[][] keys = new byte[MAX][];
    private int count;

    /** Leaves out null keys. */
    public NextKeys(Iterator<ConsumerRecord<byte[], byte[]>> records) {
        for (int i = 0; i < MAX && records.hasNext(); i++) {
            byte[] key = records.next().key();
            if (key != null) {
                keys[count++] = key;
            }
        }
    }

    public int count() {
        return count;
    }

    public byte[] get(int index) {
        return keys[index];
    }
}
