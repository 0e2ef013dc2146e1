package org.apache.kafka.streams.processor.api;

import io.millrace.testing.MockTask;
import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;

/**
 * A context for testing one processor on its own. It records what the processor forwards, schedules and commits, and
 * acts on none of it. To give the processor a store, build one and call {@code store.init(getStateStoreContext(), store)}.
 */
public class MockProcessorContext<KForward, VForward> implements ProcessorContext<KForward, VForward> {
    private final MockTask task;
    private final List<CapturedPunctuator> punctuators = new ArrayList<>();
    private final List<CapturedForward<? extends KForward, ? extends VForward>> forwards = new ArrayList<>();
    private boolean committed;

    /** With the default configuration, task 0_0 and no state directory. */
    public MockProcessorContext() {
        this(new Properties());
    }

    /** With task 0_0 and no state directory. */
    public MockProcessorContext(Properties config) {
        this(config, new TaskId(0, 0), null);
    }

    /** The state directory may be null if nothing asks for it. */
    public MockProcessorContext(Properties config, TaskId taskId, File stateDir) {
        task = new MockTask(config, taskId, stateDir);
    }

    @Override
    public String applicationId() {
        return task.applicationId();
    }

    @Override
    public TaskId taskId() {
        return task.taskId();
    }

    @Override
    public Map<String, Object> appConfigs() {
        return task.appConfigs();
    }

    @Override
    public Map<String, Object> appConfigsWithPrefix(String prefix) {
        return task.appConfigsWithPrefix(prefix);
    }

    @Override
    public Serde<?> keySerde() {
        return task.keySerde();
    }

    @Override
    public Serde<?> valueSerde() {
        return task.valueSerde();
    }

    @Override
    public StreamsMetrics metrics() {
        return task.metrics();
    }

    @Override
    public long currentSystemTimeMs() {
        return task.systemTimeMs();
    }

    @Override
    public long currentStreamTimeMs() {
        return task.streamTimeMs();
    }

    public void setCurrentSystemTimeMs(long currentSystemTimeMs) {
        task.setSystemTimeMs(currentSystemTimeMs);
    }

    public void setCurrentStreamTimeMs(long currentStreamTimeMs) {
        task.setStreamTimeMs(currentStreamTimeMs);
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The API leaves the store's type to the caller.
    public <S extends StateStore> S getStateStore(String name) {
        return (S) task.store(name);
    }

    @Override
    public void commit() {
        committed = true;
    }

    /** Whether a commit has been asked for since the last {@link #resetCommit}. */
    public boolean committed() {
        return committed;
    }

    public void resetCommit() {
        committed = false;
    }

    /** Forgets what has been forwarded. */
    public void resetForwards() {
        forwards.clear();
    }

    /** All that were scheduled, cancelled or not. None runs unless the test calls it. */
    public List<CapturedPunctuator> scheduledPunctuators() {
        return new ArrayList<>(punctuators);
    }

    @Override
    public Cancellable schedule(Duration interval, PunctuationType type, Punctuator callback) {
        return schedule(null, interval, type, callback);
    }

    @Override
    public Cancellable schedule(Instant startTime, Duration interval, PunctuationType type, Punctuator callback) {
        CapturedPunctuator captured = new CapturedPunctuator(startTime, interval, type, callback);
        punctuators.add(captured);
        return captured::cancel;
    }

    @Override
    public File stateDir() {
        return task.stateDir();
    }

    /** Says where the current record came from. */
    public void setRecordMetadata(String topic, int partition, long offset) {
        task.setRecordMetadata(topic, partition, offset);
    }

    @Override
    public Optional<RecordMetadata> recordMetadata() {
        return task.recordMetadata();
    }

    /** Makes a store available under its name. */
    public <S extends StateStore> void addStateStore(S stateStore) {
        task.add(stateStore);
    }

    /** The context with which to initialize stores. Those that register with it become available by name. */
    public StateStoreContext getStateStoreContext() {
        return task;
    }

    @Override
    public <K extends KForward, V extends VForward> void forward(Record<K, V> record) {
        forward(record, null);
    }

    @Override
    public <K extends KForward, V extends VForward> void forward(Record<K, V> record, String childName) {
        forwards.add(new CapturedForward<>(record, Optional.ofNullable(childName)));
    }

    /** What has been forwarded, in order. */
    public List<CapturedForward<? extends KForward, ? extends VForward>> forwarded() {
        return new ArrayList<>(forwards);
    }

    /** What has been forwarded to that child or to all children, in order. */
    public List<CapturedForward<? extends KForward, ? extends VForward>> forwarded(String childName) {
        List<CapturedForward<? extends KForward, ? extends VForward>> received = forwarded();
        received.removeIf(forward ->
                forward.childName.isPresent() && !forward.childName.get().equals(childName));
        return received;
    }

    /** A call of {@code schedule}. */
    public static final class CapturedPunctuator {
        private final Instant startTime;
        private final Duration interval;
        private final PunctuationType type;
        private final Punctuator punctuator;
        private boolean cancelled;

        private CapturedPunctuator(Instant startTime, Duration interval, PunctuationType type, Punctuator punctuator) {
            this.startTime = startTime;
            this.interval = interval;
            this.type = type;
            this.punctuator = punctuator;
        }

        /** Null unless the schedule was given one. */
        public Instant getStartTime() {
            return startTime;
        }

        public Duration getInterval() {
            return interval;
        }

        public PunctuationType getType() {
            return type;
        }

        public Punctuator getPunctuator() {
            return punctuator;
        }

        public void cancel() {
            cancelled = true;
        }

        public boolean cancelled() {
            return cancelled;
        }
    }

    /** A call of {@code forward}. */
    public static final class CapturedForward<K, V> {
        private final Record<K, V> record;
        private final Optional<String> childName;

        /** A record for all children. */
        public CapturedForward(Record<K, V> record) {
            this(record, Optional.empty());
        }

        /** A record for the named child, or for all if there is no name. */
        public CapturedForward(Record<K, V> record, Optional<String> childName) {
            this.record = Objects.requireNonNull(record, "record must not be null");
            this.childName = Objects.requireNonNull(childName, "childName must not be null");
        }

        public Optional<String> childName() {
            return childName;
        }

        public Record<K, V> record() {
            return record;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof CapturedForward<?, ?> that
                    && record.equals(that.record)
                    && childName.equals(that.childName);
        }

        @Override
        public int hashCode() {
            return Objects.hash(record, childName);
        }

        @Override
        public String toString() {
            return "CapturedForward{record=" + record + ", childName=" + childName + "}";
        }
    }
}
