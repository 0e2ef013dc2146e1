package io.millrace.metrics;

import io.millrace.metrics.MetricSet.Place;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.metrics.Sensor.RecordingLevel;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** The metrics of one task, with those of its topics, nodes and stores. They are shown while a thread has the task. */
public final class TaskMetrics {
    public final Tally drops;
    public final Tally records;
    public final Tally lateness;
    public final Tally enforced;

    /** The wall-clock time at which the current batch began, from which the age of its records at their source is taken. */
    public long batchStartMs;

    final MetricsRegistry registry;
    final MetricSet metricSet;

    private final Place task;
    private final boolean detailed;
    private final Tally restored;
    private final Tally punctuations;
    private final Tally busy;
    private final List<LongSupplier> caches = new CopyOnWriteArrayList<>();
    private final Map<String, EndToEndLatency> latencies = new LinkedHashMap<>();
    private @Nullable ThreadMetrics thread;
    private long busyMs;
    private long publishedAtMs = -1;
    private volatile long buffered;
    private volatile long unrestored;

    public TaskMetrics(MetricsRegistry registry, TaskId id) {
        this.registry = registry;
        this.metricSet = new MetricSet(registry);
        this.task = new Place("stream-task-metrics", Map.of("task-id", id.toString()));
        this.detailed = registry.records(RecordingLevel.DEBUG);
        this.drops = metricSet.tally(task, Meter.DROPS);
        this.records = metricSet.tally(task, Meter.TASK_RECORDS);
        this.lateness = metricSet.tally(task, Meter.LATENESS);
        this.enforced = metricSet.tally(task, Meter.ENFORCED);
        // The global task has a thread to itself and is loaded by processing, so it shows neither share nor restore.
        MetricSet assigned = id.subtopology() < 0 ? new MetricSet(registry) : metricSet;
        this.restored = assigned.tally(task, Meter.RESTORED);
        this.punctuations = metricSet.tally(task, Meter.TASK_PUNCTUATIONS);
        this.busy = assigned.tally(task, Meter.ratio("active-process"));
        metricSet.gauge(task, "active-buffer-count", "Records fetched and not yet processed", () -> (double) buffered);
        assigned.gauge(task, "restore-remaining-records-total", "Offsets still to restore", () -> (double) unrestored);
        metricSet.gauge(task, "cache-size-bytes-total", "Bytes of updates that caches hold back", () ->
                (double) caches.stream().mapToLong(LongSupplier::getAsLong).sum());
    }

    /** Shows the metrics under the calling thread's name. */
    public void show() {
        if (!metricSet.isShown()) {
            metricSet.show(registry.threadTag());
            thread = registry.threads.get();
            if (thread != null) {
                thread.tasksCreated.record(1, registry.time.milliseconds());
            }
        }
    }

    public void hide() {
        metricSet.hide();
        // Stores that fail to open or are left over are closed by whichever thread notices.
        if (thread != null && thread.equals(registry.threads.get())) {
            thread.tasksClosed.record(1, registry.time.milliseconds());
        }
        thread = null;
    }

    /** Whether the recording level is DEBUG or finer. */
    public boolean isDetailed() {
        return detailed;
    }

    public SourceMetrics source(String node, String topic) {
        return new SourceMetrics(
                this,
                traffic(node, topic, Meter.CONSUMED),
                metricSet.tally(node(node), Meter.SOURCE_RECORDS),
                ages(node));
    }

    public Traffic produced(String node, String topic) {
        return traffic(node, topic, Meter.PRODUCED);
    }

    private Traffic traffic(String node, String topic, Meter meter) {
        return new Traffic(
                metricSet.tally(node(node).with("stream-topic-metrics", "topic", topic), meter), topic, detailed);
    }

    /** For a node without children. */
    public EndToEndLatency latency(String node) {
        return latencies.computeIfAbsent(node, name -> new EndToEndLatency(ages(name)));
    }

    /** Follows each batch of records, and any other work that may have emitted some. */
    public void endBatch() {
        long nowMs = -1;
        for (EndToEndLatency node : latencies.values()) {
            if (!node.isEmpty()) {
                nowMs = nowMs < 0 ? registry.time.milliseconds() : nowMs;
                node.endBatch(nowMs);
            }
        }
    }

    private Tally ages(String node) {
        return metricSet.tally(node(node), Meter.NODE_AGES);
    }

    public Tally finalEmits(String node) {
        return metricSet.tally(node(node), Meter.FINAL_EMITS);
    }

    /** Shows an operator's clock. Any thread may call the suppliers. */
    public void watermark(String node, LongSupplier nowMs, LongSupplier highestMs, Supplier<String> heldBy) {
        Place place = node(node);
        metricSet.gauge(place, "watermark", "The operator's event time", nowMs::getAsLong);
        metricSet.gauge(
                place, "watermark-highest-timestamp", "The highest plausible timestamp seen", highestMs::getAsLong);
        metricSet.gauge(place, "watermark-held-by", "The partition that holds event time back", heldBy);
    }

    /** Shows a figure of one of Millrace's own operators. Any thread may call the supplier. */
    public void gauge(String node, String name, String description, LongSupplier value) {
        metricSet.gauge(node(node), name, description, () -> (double) value.getAsLong());
    }

    /** Any thread may call the supplier. */
    public void futureRecords(LongSupplier count) {
        metricSet.gauge(task, "future-records-total", "Records with an implausible timestamp", () ->
                (double) count.getAsLong());
    }

    /** What a suppression records: each update that it lets out, and its buffer after each that it takes in. */
    public record Buffer(Tally emits, Tally counts, Tally sizes) {}

    /** Replaces the metrics of the plain store in which the buffer is kept. */
    public Buffer buffer(String node, String store) {
        metricSet.remove(storePlace("in-memory", store));
        metricSet.remove(storePlace("rocksdb", store));
        Place place = storePlace("in-memory-suppression", store);
        return new Buffer(
                metricSet.tally(node(node), Meter.SUPPRESSION_EMITS),
                metricSet.tally(place, Meter.BUFFER_COUNTS),
                metricSet.tally(place, Meter.BUFFER_SIZES));
    }

    /** The scope is what the store's supplier calls its {@code metricsScope}. */
    public StoreMetrics store(String scope, String store) {
        return new StoreMetrics(this, storePlace(scope, store));
    }

    /** Any thread may call the supplier. */
    public void addCache(LongSupplier heldBytes) {
        caches.add(heldBytes);
    }

    private Place node(String node) {
        return task.with("stream-processor-node-metrics", "processor-node-id", node);
    }

    private Place storePlace(String scope, String store) {
        return task.with("stream-state-metrics", scope + "-state-id", store);
    }

    public void restored(int count, long remainingOffsets) {
        restored.add(count, count);
        unrestored = remainingOffsets;
        metricSet.publish();
    }

    public void worked(long tookMs) {
        busyMs += tookMs;
    }

    public void punctuated(long tookNanos) {
        punctuations.add((double) tookNanos);
        if (thread != null) {
            thread.punctuated(tookNanos);
        }
    }

    /** Lets readers see all that was added. */
    public void publish(long nowMs, long bufferedRecords) {
        if (publishedAtMs >= 0 && nowMs > publishedAtMs) {
            busy.add(nowMs - publishedAtMs, (double) Math.min(busyMs, nowMs - publishedAtMs));
            busyMs = 0;
        }
        publishedAtMs = nowMs;
        buffered = bufferedRecords;
        endBatch();
        metricSet.publish();
    }
}
