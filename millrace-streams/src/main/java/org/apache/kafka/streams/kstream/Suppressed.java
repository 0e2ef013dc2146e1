package org.apache.kafka.streams.kstream;

import io.millrace.support.Durations;
import io.millrace.support.Suppression;
import io.millrace.support.SuppressionBuffer;
import java.time.Duration;
import java.util.Map;

/** For how long {@link KTable#suppress} holds updates back, and in what buffer. Immutable. */
public interface Suppressed<K> extends NamedOperation<Suppressed<K>> {
    /** A buffer that never emits early: it is unbounded, or stops the application when full. */
    interface StrictBufferConfig extends BufferConfig<StrictBufferConfig> {}

    /** A buffer that makes room by emitting its oldest entries early. */
    interface EagerBufferConfig extends BufferConfig<EagerBufferConfig> {}

    /** The bounds and the changelog of the buffer. The bounds apply to each task on its own. */
    interface BufferConfig<BC extends BufferConfig<BC>> {
        /** A buffer for this many keys, which emits early when full. */
        static EagerBufferConfig maxRecords(long recordLimit) {
            return unbounded().emitEarlyWhenFull().withMaxRecords(recordLimit);
        }

        BC withMaxRecords(long recordLimit);

        /** A buffer for this many serialized bytes, which emits early when full. */
        static EagerBufferConfig maxBytes(long byteLimit) {
            return unbounded().emitEarlyWhenFull().withMaxBytes(byteLimit);
        }

        BC withMaxBytes(long byteLimit);

        /** A buffer that holds every key until it is due. */
        static StrictBufferConfig unbounded() {
            return SuppressionBuffer.unbounded();
        }

        StrictBufferConfig withNoBound();

        /** Stops the application when a bound is exceeded, so that no update is ever emitted early. */
        StrictBufferConfig shutDownWhenFull();

        EagerBufferConfig emitEarlyWhenFull();

        /**
         * Keeps no changelog, so buffered updates are lost when the task restarts or moves. Call this last: any later
         * change turns the changelog on again.
         */
        BC withLoggingDisabled();

        /** Keeps a changelog, as is the default, and creates it with these topic settings. */
        BC withLoggingEnabled(Map<String, String> config);
    }

    /** Emits only the final result of each window, once event time has passed its end and grace period. */
    static Suppressed<Windowed<?>> untilWindowCloses(StrictBufferConfig bufferConfig) {
        return new Suppression<>(null, true, 0, SuppressionBuffer.of(bufferConfig));
    }

    /**
     * Emits a key's latest update once this much event time has passed since the key entered the buffer. Later updates
     * replace the value but do not restart the wait. A null duration waits until the buffer is full.
     */
    static <K> Suppressed<K> untilTimeLimit(Duration timeToWaitForMoreEvents, BufferConfig<?> bufferConfig) {
        long timeLimitMs = timeToWaitForMoreEvents == null
                ? Long.MAX_VALUE
                : Durations.millis(timeToWaitForMoreEvents, "timeToWaitForMoreEvents");
        return new Suppression<>(null, false, timeLimitMs, SuppressionBuffer.of(bufferConfig));
    }

    /** Names the node, and its buffer {@code <name>-store}. */
    @Override
    Suppressed<K> withName(String name);
}
