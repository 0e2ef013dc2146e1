package io.millrace.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.InputCursor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A record that waits in a suppression or in a join's grace buffer, and its bytes in their changelogs.
 *
 * @param input the latest input that wrote the entry; its raw key and value are not stored
 * @param priorValue the key's value before it entered the buffer
 * @param bufferTimeMs the time by which a suppression orders its entries
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
public record BufferEntry(
        InputCursor input,
        byte @Nullable [] priorValue,
        byte @Nullable [] oldValue,
        byte @Nullable [] newValue,
        long bufferTimeMs) {
    private static final int NULL = -1;
    private static final int SAME_AS_PRIOR = -2;
    private static final int FIXED_BYTES = 3 * Long.BYTES + 6 * Integer.BYTES;

    public byte[] toBytes() {
        String topicName = input.topic();
        byte[] topic = topicName == null ? null : topicName.getBytes(UTF_8);
        Header[] headers = input.headers().toArray();
        boolean oldIsPrior = oldValue != null && Arrays.equals(oldValue, priorValue);
        int size = FIXED_BYTES
                + length(topic)
                + length(priorValue)
                + (oldIsPrior ? 0 : length(oldValue))
                + length(newValue);
        for (Header header : headers) {
            size += 2 * Integer.BYTES + header.key().getBytes(UTF_8).length + length(header.value());
        }

        ByteBuffer bytes = ByteBuffer.allocate(size).putLong(input.timestamp()).putLong(input.offset());
        put(bytes, topic);
        bytes.putInt(input.partition()).putInt(headers.length);
        for (Header header : headers) {
            put(bytes, header.key().getBytes(UTF_8));
            put(bytes, header.value());
        }
        put(bytes, priorValue);
        if (oldIsPrior) {
            bytes.putInt(SAME_AS_PRIOR);
        } else {
            put(bytes, oldValue);
        }
        put(bytes, newValue);
        return bytes.putLong(bufferTimeMs).array();
    }

    /** The entry has headers of its own, which the caller may forward. */
    public static BufferEntry fromBytes(byte[] entry) {
        ByteBuffer bytes = ByteBuffer.wrap(entry);
        long timestampMs = bytes.getLong();
        long offset = bytes.getLong();
        String topic = text(bytes);
        InputCursor input = new InputCursor();
        input.moveTo(topic, bytes.getInt(), offset, null, null);
        Headers headers = new RecordHeaders();
        for (int remaining = bytes.getInt(); remaining > 0; remaining--) {
            headers.add(text(bytes), take(bytes, bytes.getInt()));
        }
        input.carry(timestampMs, headers);

        byte[] priorValue = take(bytes, bytes.getInt());
        int oldLength = bytes.getInt();
        byte[] oldValue = oldLength == SAME_AS_PRIOR ? priorValue : take(bytes, oldLength);
        return new BufferEntry(input, priorValue, oldValue, take(bytes, bytes.getInt()), bytes.getLong());
    }

    private static int length(byte @Nullable [] field) {
        return field == null ? 0 : field.length;
    }

    private static void put(ByteBuffer bytes, byte @Nullable [] field) {
        if (field == null) {
            bytes.putInt(NULL);
        } else {
            bytes.putInt(field.length).put(field);
        }
    }

    private static @Nullable String text(ByteBuffer bytes) {
        byte[] field = take(bytes, bytes.getInt());
        return field == null ? null : new String(field, UTF_8);
    }

    private static byte @Nullable [] take(ByteBuffer bytes, int length) {
        if (length == NULL) {
            return null;
        }
        byte[] field = new byte[length];
        bytes.get(field);
        return field;
    }
}
