package io.millrace.compat;

import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.To;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** The untyped context, which knows the record or the punctuation under way. */
final class OldContext extends UntypedView {
    private final org.apache.kafka.streams.processor.api.ProcessorContext<Object, Object> present;
    private final boolean mayForward;
    private @Nullable Record<?, ?> current;

    /** That of the current record. It outlasts the record, and so dates what {@code close()} forwards. */
    private long lastTimestampMs;

    @SuppressWarnings("unchecked") // The old API checks no types.
    OldContext(org.apache.kafka.streams.processor.api.ProcessorContext<?, ?> present, boolean mayForward) {
        super(present);
        this.present = (org.apache.kafka.streams.processor.api.ProcessorContext<Object, Object>) present;
        this.mayForward = mayForward;
    }

    /** Makes a record the current one, and returns the one that was. */
    @Nullable
    Record<?, ?> enter(@Nullable Record<?, ?> record) {
        Record<?, ?> outer = current;
        current = record;
        if (record != null) {
            lastTimestampMs = record.timestamp();
        }
        return outer;
    }

    /** Forwards a result, whether or not the user's code may. */
    void send(Object key, Object value) {
        present.forward(new Record<>(key, value, timestamp(), headers()));
    }

    @Override
    public <K, V> void forward(K key, V value) {
        requireMayForward();
        send(key, value);
    }

    @Override
    public <K, V> void forward(K key, V value, To to) {
        requireMayForward();
        Target target = new Target(to);
        present.forward(new Record<>(key, value, target.timestampOr(timestamp()), headers()), target.child());
    }

    private void requireMayForward() {
        if (!mayForward) {
            throw new StreamsException(
                    "A value transformer cannot forward, since that could change the key. Return the result instead.");
        }
    }

    @Override
    public Cancellable schedule(Duration interval, PunctuationType type, Punctuator punctuator) {
        return present.schedule(interval, type, timed(punctuator));
    }

    @Override
    public Cancellable schedule(Instant startTime, Duration interval, PunctuationType type, Punctuator punctuator) {
        return present.schedule(startTime, interval, type, timed(punctuator));
    }

    private Punctuator timed(Punctuator punctuator) {
        return timestampMs -> {
            Record<?, ?> outer = enter(new Record<>(null, null, timestampMs));
            try {
                punctuator.punctuate(timestampMs);
            } finally {
                enter(outer);
            }
        };
    }

    @Override
    public long timestamp() {
        return lastTimestampMs;
    }

    @Override
    public Headers headers() {
        return current == null ? new RecordHeaders() : current.headers();
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <S extends StateStore> S getStateStore(String name) {
        return present.getStateStore(name);
    }

    @Override
    public void commit() {
        present.commit();
    }

    @Override
    public long currentSystemTimeMs() {
        return present.currentSystemTimeMs();
    }

    @Override
    public long currentStreamTimeMs() {
        return present.currentStreamTimeMs();
    }

    private static final class Target extends To {
        Target(To to) {
            super(to);
        }

        @Nullable
        String child() {
            return childName;
        }

        long timestampOr(long currentMs) {
            return timestamp == -1 ? currentMs : timestamp;
        }
    }
}
