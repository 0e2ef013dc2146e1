package io.millrace.operator.join;

import io.millrace.state.StoreCodec;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** The fingerprint by which a foreign-key join tells whether a left row has changed: MurmurHash3, x64, 128 bits. */
record ValueHash(long first, long second) {
    static final int BYTES = 2 * Long.BYTES;

    private static final long SEED = 104_729;
    private static final long C1 = 0x87c37b91114253d5L;
    private static final long C2 = 0x4cf5ad432745937fL;

    /** Null for a deleted row. */
    static <V> @Nullable ValueHash of(StoreCodec<?, V> codec, @Nullable V value, Headers headers) {
        byte[] bytes = codec.valueBytes(value, headers);
        return bytes == null ? null : of(bytes);
    }

    static ValueHash of(byte[] value) {
        ByteBuffer blocks = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN);
        long h1 = SEED;
        long h2 = SEED;
        while (blocks.remaining() >= BYTES) {
            h1 = (Long.rotateLeft(h1 ^ mixFirst(blocks.getLong()), 27) + h2) * 5 + 0x52dce729;
            h2 = (Long.rotateLeft(h2 ^ mixSecond(blocks.getLong()), 31) + h1) * 5 + 0x38495ab5;
        }
        h1 ^= mixFirst(tail(blocks)) ^ value.length;
        h2 ^= mixSecond(tail(blocks)) ^ value.length;
        h1 += h2;
        h2 += h1;
        h1 = avalanche(h1);
        h2 = avalanche(h2);
        return new ValueHash(h1 + h2, h1 + 2 * h2);
    }

    static ValueHash readFrom(ByteBuffer bytes) {
        return new ValueHash(bytes.getLong(), bytes.getLong());
    }

    void writeTo(ByteBuffer bytes) {
        bytes.putLong(first).putLong(second);
    }

    /** Up to eight more bytes, padded with zeros. */
    private static long tail(ByteBuffer bytes) {
        long word = 0;
        for (int shift = 0; shift < Long.SIZE && bytes.hasRemaining(); shift += Byte.SIZE) {
            word |= Byte.toUnsignedLong(bytes.get()) << shift;
        }
        return word;
    }

    private static long mixFirst(long word) {
        return Long.rotateLeft(word * C1, 31) * C2;
    }

    private static long mixSecond(long word) {
        return Long.rotateLeft(word * C2, 33) * C1;
    }

    private static long avalanche(long word) {
        long mixed = (word ^ (word >>> 33)) * 0xff51afd7ed558ccdL;
        mixed = (mixed ^ (mixed >>> 33)) * 0xc4ceb9fe1a85ec53L;
        return mixed ^ (mixed >>> 33);
    }
}
