package io.millrace.metrics;

import io.millrace.metrics.MetricSet.Place;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;

/** The metrics of one store. Its owner declares them; after that, any thread may record. */
public final class StoreMetrics {
    private static final List<String> ROCKSDB_PROPERTIES = List.of(
            "background-errors",
            "block-cache-capacity",
            "block-cache-pinned-usage",
            "block-cache-usage",
            "compaction-pending",
            "cur-size-active-mem-table",
            "cur-size-all-mem-tables",
            "estimate-num-keys",
            "estimate-pending-compaction-bytes",
            "estimate-table-readers-mem",
            "live-sst-files-size",
            "mem-table-flush-pending",
            "num-deletes-active-mem-table",
            "num-deletes-imm-mem-tables",
            "num-entries-active-mem-table",
            "num-entries-imm-mem-tables",
            "num-immutable-mem-table",
            "num-live-versions",
            "num-running-compactions",
            "num-running-flushes",
            "size-all-mem-tables",
            "total-sst-files-size");

    private final TaskMetrics task;
    private final Place place;
    private final Map<String, Tally> operations = new HashMap<>();
    private final Tally iterators;
    private final Tally ages;

    StoreMetrics(TaskMetrics task, Place place) {
        this.task = task;
        this.place = place;
        this.iterators = task.metricSet.sharedTally(place, Meter.ITERATORS);
        this.ages = task.metricSet.sharedTally(place, Meter.STORE_AGES);
    }

    public void declareOperation(String name) {
        operations.put(name, task.metricSet.sharedTally(place, Meter.storeOperation(name)));
    }

    public void declareKeys(LongSupplier count) {
        task.metricSet.gauge(place, "num-keys", "Rows in the store", count::getAsLong);
    }

    public void declareRocksDb(ToLongFunction<String> properties) {
        for (String name : ROCKSDB_PROPERTIES) {
            String property = "rocksdb." + name;
            task.metricSet.gauge(
                    place,
                    name,
                    "The property " + property,
                    () -> BigInteger.valueOf(properties.applyAsLong(property)));
        }
    }

    public void ran(String operation, long tookNanos) {
        Tally tally = operations.get(operation);
        if (tally != null) {
            tally.record((double) tookNanos, task.registry.time.milliseconds());
        }
    }

    /** Makes an operation that has been recorded with one time longer by another. */
    public void wentOn(String operation, long tookNanos, long furtherNanos) {
        Tally tally = operations.get(operation);
        if (tally != null) {
            tally.raise((double) tookNanos, (double) furtherNanos, task.registry.time.milliseconds());
        }
    }

    public void iterated(long tookNanos) {
        iterators.record((double) tookNanos, task.registry.time.milliseconds());
    }

    /** For the store's owner. */
    public void wrote(long recordTimestampMs) {
        if (ages.isOn()) {
            long nowMs = task.registry.time.milliseconds();
            ages.record((double) (nowMs - recordTimestampMs), nowMs);
        }
    }
}
