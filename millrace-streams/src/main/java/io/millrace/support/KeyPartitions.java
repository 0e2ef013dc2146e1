package io.millrace.support;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The partition to which Kafka's producer sends a key by default: its 32-bit MurmurHash2, modulo the partition count. */
public final class KeyPartitions {
    private static final int SEED = 0x9747b28c;
    private static final int MULTIPLIER = 0x5bd1e995;

    private KeyPartitions() {}

    public static int of(byte[] key, int partitionCount) {
        ByteBuffer rest = ByteBuffer.wrap(key).order(ByteOrder.LITTLE_ENDIAN);
        int hash = SEED ^ key.length;
        while (rest.remaining() >= Integer.BYTES) {
            int word = rest.getInt() * MULTIPLIER;
            hash = (hash * MULTIPLIER) ^ ((word ^ (word >>> 24)) * MULTIPLIER);
        }
        if (rest.hasRemaining()) {
            for (int shift = 0; rest.hasRemaining(); shift += Byte.SIZE) {
                hash ^= Byte.toUnsignedInt(rest.get()) << shift;
            }
            hash *= MULTIPLIER;
        }
        hash = (hash ^ (hash >>> 13)) * MULTIPLIER;
        return ((hash ^ (hash >>> 15)) & Integer.MAX_VALUE) % partitionCount;
    }
}
