package org.apache.kafka.streams.processor;

import io.millrace.support.Durations;
import io.millrace.testing.MockTask;
import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsMetrics;

/**
 * An untyped context that records what is forwarded, scheduled and committed, and acts on none of it.
 *
 * @deprecated Use {@link org.apache.kafka.streams.processor.api.MockProcessorContext}.
 */
@Deprecated
public class MockProcessorContext implements ProcessorContext {
    private static final long NO_TIMESTAMP = -1;

    private final MockTask task;
    private final List<CapturedPunctuator> punctuators = new ArrayList<>();
    private final List<CapturedForward> forwards = new ArrayList<>();
    private boolean committed;
    private String topic;
    private Integer partition;
    private Long offset;
    private Headers headers;
    private Long recordTimestamp;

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
    public Cancellable schedule(Duration interval, PunctuationType type, Punctuator callback)
            throws IllegalArgumentException {
        return schedule(null, interval, type, callback);
    }

    @Override
    public Cancellable schedule(Instant startTime, Duration interval, PunctuationType type, Punctuator callback)
            throws IllegalArgumentException {
        long intervalMs = Durations.millis(interval, "interval");
        if (intervalMs < 1) {
            throw new IllegalArgumentException("A punctuator's interval must be 1 ms or more.");
        }
        CapturedPunctuator captured = new CapturedPunctuator(startTime, intervalMs, type, callback);
        punctuators.add(captured);
        return captured::cancel;
    }

    @Override
    public File stateDir() {
        return task.stateDirIfAny();
    }

    @Override
    public void register(StateStore store, StateRestoreCallback stateRestoreCallback) {
        task.add(store);
    }

    /** Describes the current record. */
    public void setRecordMetadata(String topic, int partition, long offset, Headers headers, long timestamp) {
        this.topic = topic;
        this.partition = partition;
        this.offset = offset;
        this.headers = headers;
        this.recordTimestamp = timestamp;
    }

    public void setTopic(String topic) {
        this.topic = topic;
    }

    @Override
    public String topic() {
        return MockTask.required(topic, "Topic", "setTopic() or setRecordMetadata()");
    }

    public void setPartition(int partition) {
        this.partition = partition;
    }

    @Override
    public int partition() {
        return MockTask.required(partition, "Partition", "setPartition() or setRecordMetadata()");
    }

    public void setOffset(long offset) {
        this.offset = offset;
    }

    @Override
    public long offset() {
        return MockTask.required(offset, "Offset", "setOffset() or setRecordMetadata()");
    }

    public void setHeaders(Headers headers) {
        this.headers = headers;
    }

    @Override
    public Headers headers() {
        return headers;
    }

    public void setRecordTimestamp(long recordTimestamp) {
        this.recordTimestamp = recordTimestamp;
    }

    /** @deprecated Use {@link #setRecordTimestamp}. */
    @Deprecated
    public void setTimestamp(long timestamp) {
        setRecordTimestamp(timestamp);
    }

    @Override
    public long timestamp() {
        return MockTask.required(recordTimestamp, "Timestamp", "setRecordTimestamp() or setRecordMetadata()");
    }

    @Override
    public <K, V> void forward(K key, V value) {
        forward(key, value, To.all());
    }

    @Override
    public <K, V> void forward(K key, V value, To to) {
        long timestamp = to.timestamp == NO_TIMESTAMP && recordTimestamp != null ? recordTimestamp : to.timestamp;
        forwards.add(new CapturedForward(to.childName, timestamp, KeyValue.pair(key, value), headers));
    }

    /** What has been forwarded, in order. */
    public List<CapturedForward> forwarded() {
        return new ArrayList<>(forwards);
    }

    /** What has been forwarded to that child or to all children, in order. */
    public List<CapturedForward> forwarded(String childName) {
        List<CapturedForward> received = forwarded();
        received.removeIf(forward -> forward.childName != null && !forward.childName.equals(childName));
        return received;
    }

    /** A call of {@code schedule}. */
    public static class CapturedPunctuator {
        private final Instant startTime;
        private final long intervalMs;
        private final PunctuationType type;
        private final Punctuator punctuator;
        private boolean cancelled;

        private CapturedPunctuator(Instant startTime, long intervalMs, PunctuationType type, Punctuator punctuator) {
            this.startTime = startTime;
            this.intervalMs = intervalMs;
            this.type = type;
            this.punctuator = punctuator;
        }

        /** Null unless the schedule was given one. */
        public Instant getStartTime() {
            return startTime;
        }

        public long getIntervalMs() {
            return intervalMs;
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
    public static class CapturedForward {
        private final String childName;
        private final long timestamp;
        private final KeyValue<?, ?> keyValue;
        private final Headers headers;

        private CapturedForward(String childName, long timestamp, KeyValue<?, ?> keyValue, Headers headers) {
            this.childName = childName;
            this.timestamp = timestamp;
            this.keyValue = keyValue;
            this.headers = headers;
        }

        /** Null if it went to all children. */
        public String childName() {
            return childName;
        }

        /** -1 if neither the call nor the current record had one. */
        public long timestamp() {
            return timestamp;
        }

        @SuppressWarnings("rawtypes") // The API's signature.
        public KeyValue keyValue() {
            return keyValue;
        }

        public Headers headers() {
            return headers;
        }

        @Override
        public String toString() {
            return "CapturedForward{childName='" + childName + "', timestamp=" + timestamp + ", keyValue=" + keyValue
                    + "}";
        }
    }
}
