package io.millrace.operator.join;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;

/**
 * A left row's message to the task that owns its foreign key. It is stored there as it was sent: a version byte, the
 * instruction, the hash of the left value unless that is deleted, the primary key and the left row's partition.
 */
final class Subscription {
    /** Set in the version byte of a subscription or response that has no hash. */
    static final int NO_HASH = 0x80;

    static final int UNKNOWN_PARTITION = -1;

    /** Marks a message that changes no subscription, and is answered only if the stored one has the same hash. */
    static final Header REPEAT = new RecordHeader("millrace.repeat.v1", new byte[0]);

    private static final int VERSION = 1;
    private static final int HASH_AT = 2;

    /** In the order of their codes. */
    enum Instruction {
        LEAVE,
        LEAVE_AND_ANSWER,
        ANSWER,
        ANSWER_IF_FOUND;

        private static final List<Instruction> BY_CODE = List.of(values());

        boolean leaves() {
            return this == LEAVE || this == LEAVE_AND_ANSWER;
        }
    }

    private final ByteBuffer bytes;
    private final int keyAt;
    private final int partitionAt;

    Subscription(byte[] bytes) {
        int version = version(bytes, VERSION);
        this.bytes = ByteBuffer.wrap(bytes);
        this.keyAt = HASH_AT + ((bytes[0] & NO_HASH) == 0 ? ValueHash.BYTES : 0);
        // Version 0, of Kafka Streams 3.3 and older, has no partition and may survive in a changelog.
        this.partitionAt = bytes.length - (version == 0 ? 0 : Integer.BYTES);
    }

    static byte[] toBytes(Instruction instruction, @Nullable ValueHash hash, byte[] primaryKey, int partition) {
        ByteBuffer bytes =
                ByteBuffer.allocate(HASH_AT + (hash == null ? 0 : ValueHash.BYTES) + primaryKey.length + Integer.BYTES);
        bytes.put((byte) (hash == null ? VERSION | NO_HASH : VERSION))
                .put((byte) Instruction.BY_CODE.indexOf(instruction));
        if (hash != null) {
            hash.writeTo(bytes);
        }
        return bytes.put(primaryKey).putInt(partition).array();
    }

    /** The version of a subscription or response. */
    static int version(byte[] message, int newest) {
        int version = message[0] & (NO_HASH - 1);
        if (version > newest) {
            throw new StreamsException(
                    ("A foreign-key join met a record of format version %d, but knows only those up to %d. "
                                    + "Run the release that wrote it, or reset the application.")
                            .formatted(version, newest));
        }
        return version;
    }

    Instruction instruction() {
        return Instruction.BY_CODE.get(bytes.get(1));
    }

    @Nullable
    ValueHash hash() {
        return keyAt == HASH_AT ? null : ValueHash.readFrom(bytes.position(HASH_AT));
    }

    byte[] primaryKey() {
        return Arrays.copyOfRange(bytes.array(), keyAt, partitionAt);
    }

    <R> Response<R> answer(@Nullable R rightValue) {
        return new Response<>(
                hash(), rightValue, partitionAt == bytes.limit() ? UNKNOWN_PARTITION : bytes.getInt(partitionAt));
    }
}
