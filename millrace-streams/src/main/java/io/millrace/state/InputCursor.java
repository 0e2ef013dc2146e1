package io.millrace.state;

import java.util.Objects;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.RecordContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The input that a task is working on. There is one per task, changed in place, so that a record costs no allocation.
 * The timestamp and headers follow the record from node to node; the rest stays that of the source record.
 *
 * <p>A cursor lives long, so the collector charges for each reference that is stored in it. Those that are unchanged are
 * left alone.
 */
public final class InputCursor implements RecordContext, RecordMetadata {
    /** The bytes of a record that has waited in a store, and that the source record has only made due. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Stored(byte[] key, byte @Nullable [] value) {}

    private @Nullable Stored stored;
    private @Nullable String topic;
    private int partition = -1;
    private long offset = -1;
    private byte @Nullable [] rawKey;
    private byte @Nullable [] rawValue;
    private long timestampMs;
    /** Where the task is at work, and in the lowest bit whether it is alone with the headers. One write sets both. */
    private int mark;

    /** Null stands for empty ones that nobody has asked for yet. */
    private @Nullable Headers headers;

    /** Points at a source record; the topic is null for work that no record caused. */
    public void moveTo(
            @Nullable String topic, int partition, long offset, byte @Nullable [] rawKey, byte @Nullable [] rawValue) {
        if (!Objects.equals(this.topic, topic)) {
            this.topic = topic;
        }
        this.partition = partition;
        this.offset = offset;
        if (this.rawKey != rawKey || this.rawValue != rawValue) {
            this.rawKey = rawKey;
            this.rawValue = rawValue;
        }
    }

    /** For a task that is done with its record, and may get no other for long. */
    public void dropBytes() {
        moveTo(topic, partition, offset, null, null);
    }

    public void moveTo(InputCursor other) {
        moveTo(other.topic, other.partition, other.offset, other.rawKey, other.rawValue);
        carry(other.timestampMs, other.headers());
    }

    /** Like {@code moveTo}, for a cursor that waits with a row: it does not keep alive headers that will stay empty. */
    public void remember(InputCursor other) {
        moveTo(other.topic, other.partition, other.offset, other.rawKey, other.rawValue);
        timestampMs = other.timestampMs;
        headers = other.headersStayEmpty() ? null : other.headers;
    }

    /** Whether its position and timestamp are all there is to {@link #remember}. */
    public boolean isBare() {
        return rawKey == null && rawValue == null && headersStayEmpty();
    }

    private boolean headersStayEmpty() {
        return (mark & 1) != 0 && headers().toArray().length == 0;
    }

    @SuppressWarnings("ReferenceEquality") // Equal headers may still be changed separately.
    public void carry(long timestampMs, Headers headers) {
        this.timestampMs = timestampMs;
        if (this.headers != headers) {
            this.headers = headers;
        }
    }

    /**
     * What to {@link #enter}.
     *
     * @param place the task's own number for where it is, which is 0 while it does nothing
     * @param sharesHeaders whether other nodes may yet change the current headers
     */
    public static int mark(int place, boolean sharesHeaders) {
        return place << 1 | (sharesHeaders ? 0 : 1);
    }

    /** Returns the mark to go back to. */
    public int enter(int next) {
        int before = mark;
        mark = next;
        return before;
    }

    /** Other threads read it without a lock, and may see an old value. */
    public int place() {
        return mark >> 1;
    }

    /** Says what is being passed on in place of the source record, and returns what was said before. Copies lack it. */
    public @Nullable Stored passOn(@Nullable Stored record) {
        Stored before = stored;
        stored = record;
        return before;
    }

    public @Nullable Stored stored() {
        return stored;
    }

    /** A cursor that stays here, to come back to or to hand to user code. */
    public InputCursor copy() {
        InputCursor copy = new InputCursor();
        copy.moveTo(this);
        return copy;
    }

    @Override
    public @Nullable String topic() {
        return topic;
    }

    @Override
    public int partition() {
        return partition;
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public long timestamp() {
        return timestampMs;
    }

    @Override
    public Headers headers() {
        if (headers == null) {
            headers = new RecordHeaders();
        }
        return headers;
    }

    @Override
    public byte @Nullable [] sourceRawKey() {
        return rawKey;
    }

    @Override
    public byte @Nullable [] sourceRawValue() {
        return rawValue;
    }
}
