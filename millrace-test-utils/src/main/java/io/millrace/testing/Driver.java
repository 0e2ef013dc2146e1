package io.millrace.testing;

import io.millrace.metrics.MetricsRegistry;
import io.millrace.plan.Plan;
import io.millrace.state.StateBackend;
import io.millrace.state.memory.StateSettings;
import io.millrace.state.memory.TieredBackend;
import io.millrace.support.FileTrees;
import io.millrace.task.TaskEnvironment;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * An application with one partition per topic and no threads. All sub-topologies share one task, beside the one for
 * global stores. Each record is committed before the next, and output that the topology reads is fed back until none is left.
 */
public final class Driver implements AutoCloseable {
    private static final TaskId MAIN_TASK = new TaskId(0, 0);

    private final boolean restarts;
    private final int recordsPerCommit;
    private final MemoryTopics topics;
    private final Metrics metrics;
    private final TaskEnvironment environment;

    /** Null if there are no global stores, since starting a task is most of what a short test costs. */
    private final @Nullable DrivenTask global;

    private final DrivenTask main;
    private long nowMs;
    private long piped;
    private boolean draining;
    private boolean closed;

    /** @param planner freezes the topology under a configuration */
    public Driver(Function<StreamsConfig, Plan> planner, Properties properties, long nowMs) {
        StreamsConfig config = TestConfigs.forDriver(properties);
        Plan plan = planner.apply(config);
        this.nowMs = nowMs;
        this.restarts = Boolean.parseBoolean(String.valueOf(properties.get(TestConfigs.RESTART_AFTER_EACH_RECORD)));
        this.recordsPerCommit = Integer.parseInt(Objects.toString(properties.get(TestConfigs.RECORDS_PER_COMMIT), "1"));
        this.topics = new MemoryTopics(plan.whole(), restarts);
        MockClock clock = new MockClock(this::nowMs);
        this.metrics = new Metrics(MetricsRegistry.sampling(config), clock);
        Path directory = DriverDirectory.claim(config, plan, MAIN_TASK);
        this.environment = new TaskEnvironment(
                plan,
                config,
                new TieredBackend(StateSettings.from(config)),
                directory,
                new MetricsRegistry(metrics, clock),
                new HashMap<>());
        this.global = plan.global().nodes().isEmpty()
                ? null
                : new DrivenTask(TaskEnvironment.GLOBAL_TASK, plan.global(), environment, topics);
        this.main = new DrivenTask(MAIN_TASK, plan.whole(), environment, topics);
        try {
            start();
        } catch (RuntimeException e) {
            try {
                release();
            } catch (RuntimeException suppressed) {
                e.addSuppressed(suppressed);
            }
            throw e;
        }
    }

    private void start() {
        if (global != null) {
            global.start(nowMs);
            while (global.step(nowMs)) {
                // Global stores are loaded before anything reads them.
            }
            environment.globalStores().putAll(global.stores());
        }
        main.start(nowMs);
    }

    private void stop() {
        try {
            main.stop();
        } finally {
            if (global != null) {
                global.stop();
            }
        }
    }

    private boolean isGlobal(String topic) {
        return global != null && global.reads(topic);
    }

    private RuntimeException unknown(String topic) {
        // No legal topic name has a backslash, bracket or star, so such a name was meant as a pattern.
        for (String name : environment.plan().whole().namedTopics()) {
            if (!name.matches("[\\w.-]+") && topic.matches(name)) {
                return new TopologyException(
                        "The source topic %s was given as a name, so it does not match %s. To read by a pattern, pass a Pattern."
                                .formatted(name, topic));
            }
        }
        return new IllegalArgumentException("Unknown topic: " + topic);
    }

    /** Processes a record, and all that it causes. */
    public void pipe(String topic, long timestampMs, byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
        requireOpen();
        if (!main.reads(topic) && !isGlobal(topic)) {
            throw unknown(topic);
        }
        append(topic, timestampMs, key, value, headers);
        boolean commits = ++piped % recordsPerCommit == 0;
        if (commits && recordsPerCommit > 1 && isGlobal(topic)) {
            // The main task has earlier records to commit, though this one gives it no step.
            main.commit(nowMs);
        }
        drain(commits);
        if (restarts && commits) {
            // What the test itself has put into a store is committed too.
            main.commit(nowMs);
            stop();
            deliver(false);
            start();
        }
    }

    public long nowMs() {
        return nowMs;
    }

    /** Moves the wall clock, and runs what was waiting for it. */
    public void advanceWallClock(long byMs) {
        requireOpen();
        if (byMs < 0) {
            throw new IllegalArgumentException("The wall clock cannot be advanced by a negative duration.");
        }
        long untilMs = nowMs + byMs;
        // A retry or a timer may set another that falls within the same advance.
        for (long dueMs = main.nextWorkMs(); dueMs < untilMs; dueMs = main.nextWorkMs()) {
            nowMs = Math.max(nowMs, dueMs);
            drain(true);
        }
        nowMs = untilMs;
        if (global != null) {
            global.punctuate(nowMs);
        }
        main.punctuate(nowMs);
        drain(true);
    }

    private void drain(boolean commits) {
        draining = true;
        try {
            do {
                deliver(true);
            } while (main.step(nowMs, commits) || main.work(nowMs, commits) || main.keepTime(nowMs, commits));
            deliver(true);
        } finally {
            draining = false;
        }
    }

    /** Takes the answers of calls that the test has completed since it last called the driver. */
    private void catchUp() {
        if (!closed && !draining && main.nextWorkMs() <= nowMs) {
            drain(true);
        }
    }

    private void deliver(boolean feedBack) {
        for (var record = topics.deliverNext(); record != null; record = topics.deliverNext()) {
            long timestampMs = Objects.requireNonNullElse(record.timestamp(), nowMs);
            if (feedBack) {
                // The test reads this record too, and a deserializer may change the arrays that it is given.
                append(
                        record.topic(),
                        timestampMs,
                        MemoryTopics.copy(record.key()),
                        MemoryTopics.copy(record.value()),
                        record.headers());
            } else {
                topics.append(record.topic(), timestampMs, record.key(), record.value(), record.headers());
            }
        }
    }

    private void append(
            String topic, long timestampMs, byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
        ConsumerRecord<byte[], byte[]> record = topics.append(topic, timestampMs, key, value, headers);
        if (global != null && global.reads(topic)) {
            global.add(record);
            global.step(nowMs);
        } else if (main.reads(topic)) {
            main.add(record);
        }
    }

    /** The output that the test has not read, or null if the topic never had any. */
    public @Nullable Queue<ProducerRecord<byte[], byte[]>> unread(String topic) {
        catchUp();
        return topics.unread(topic);
    }

    public Set<String> producedTopics() {
        catchUp();
        return topics.producedTopics();
    }

    public Map<MetricName, ? extends Metric> metrics() {
        catchUp();
        return environment.metrics().metrics();
    }

    /** All stores as they are now, the global ones too. */
    public Map<String, StateStore> stores() {
        catchUp();
        Map<String, StateStore> stores = new HashMap<>(environment.globalStores());
        stores.putAll(main.stores());
        return stores;
    }

    boolean restarts() {
        return restarts;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The driver has been closed.");
        }
    }

    /** Commits, closes the processors and deletes all local state. Output stays readable. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            main.commit(nowMs);
        } finally {
            release();
            deliver(false);
        }
    }

    private void release() {
        StateBackend backend = environment.backend();
        try (metrics;
                backend) {
            stop();
        } finally {
            FileTrees.delete(environment.stateDirectory());
        }
    }
}
