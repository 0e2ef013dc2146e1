package io.millrace.simulation;

import io.millrace.config.Guarantee;
import io.millrace.simulation.cluster.Timeline;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;

/** What a seed decides before the run begins. */
record Setup(
        Script script,
        Guarantee guarantee,
        Storage storage,
        int partitions,
        int instances,
        boolean lastingIds,
        Set<Fault> faults,
        Map<String, Object> settings) {
    static final int SESSION_TIMEOUT_MS = 400;
    static final int MAX_POLL_MS = 700;

    /** The simulator's own setting: the heap from which each process takes its budget for input. */
    static final String INPUT_HEAP_BYTES = "simulation.input.heap.bytes";

    /** Opening RocksDB takes longer than all the rest of a run. */
    private static final int ROCKSDB_ONE_IN = 100;

    enum Storage {
        MEMORY,
        /** In-memory stores, whose confirmed rows {@link WatchedState} saves and loads as a disk would. */
        DISK_MODEL,
        ROCKSDB
    }

    static Setup draw(Timeline dice) {
        Map<String, Object> settings = new TreeMap<>();
        BiConsumer<String, List<Object>> draw = (name, values) -> settings.put(name, dice.oneOf(values));
        draw.accept("commit.interval.ms", List.of(20, 100, 300));
        draw.accept("statestore.cache.max.bytes", List.of(0, 500, 1 << 20));
        draw.accept("millrace.state.heap.bytes", List.of(1, 2_000, 1 << 26, 1 << 26));
        draw.accept("statestore.uncommitted.max.bytes", List.of(300, -1, -1));
        draw.accept("buffered.records.per.partition", List.of(1, 1_000));
        draw.accept("max.poll.records", List.of(2, 10, 100));
        draw.accept("producer.transaction.timeout.ms", List.of(500, 1_500));
        draw.accept("topic.delete.retention.ms", List.of(300, 86_400_000));
        draw.accept("state.cleanup.delay.ms", List.of(500, 600_000));
        draw.accept("topology.optimization", List.of("none", "all"));
        draw.accept("num.standby.replicas", List.of(0, 0, 1, 2));
        draw.accept("acceptable.recovery.lag", List.of(0, 10_000));
        draw.accept("max.warmup.replicas", List.of(1, 2));
        Set<Fault> faults = EnumSet.allOf(Fault.class);
        faults.removeIf(fault -> fault.isLack() ? !dice.oneIn(5) : dice.oneIn(2));
        Guarantee guarantee = dice.oneOf(
                List.of(Guarantee.EXACTLY_ONCE, Guarantee.EXACT_STATE, Guarantee.EXACT_STATE, Guarantee.AT_LEAST_ONCE));
        if (guarantee == Guarantee.EXACTLY_ONCE) {
            faults.remove(Fault.NO_TRANSACTIONS);
        }
        // Clocks need one of the two places.
        if (faults.contains(Fault.NO_CHECKPOINT_TOPIC)) {
            faults.remove(Fault.SMALL_METADATA);
        }
        Storage storage =
                dice.oneIn(ROCKSDB_ONE_IN) ? Storage.ROCKSDB : dice.oneIn(4) ? Storage.MEMORY : Storage.DISK_MODEL;
        return new Setup(
                dice.oneOf(List.of(Workload.values())),
                guarantee,
                storage,
                dice.between(1, 3),
                dice.between(1, 3),
                !dice.oneIn(4),
                faults,
                settings);
    }

    Setup with(Storage other) {
        return new Setup(script, guarantee, other, partitions, instances, lastingIds, faults, settings);
    }

    Setup with(Map<String, Object> more) {
        Map<String, Object> all = new TreeMap<>(settings);
        all.putAll(more);
        return new Setup(script, guarantee, storage, partitions, instances, lastingIds, faults, all);
    }

    Setup with(Guarantee other, Set<Fault> otherFaults) {
        return new Setup(script, other, storage, partitions, instances, lastingIds, otherFaults, settings);
    }

    long inputHeapBytes() {
        return Long.parseLong(settings.getOrDefault(INPUT_HEAP_BYTES, 1L << 32).toString());
    }

    boolean exactlyOnce() {
        return guarantee == Guarantee.EXACTLY_ONCE;
    }

    /** Whether each task's state is that of its committed input. */
    boolean hasTransactions() {
        return !has(Fault.NO_TRANSACTIONS);
    }

    /** Whether the repartition topics are exact too, so that all state is that of the application's input. */
    boolean hasExactState() {
        return hasTransactions() && guarantee != Guarantee.AT_LEAST_ONCE;
    }

    boolean has(Fault fault) {
        return faults.contains(fault);
    }

    /** The time-outs are short, so that a few seconds hold several of each. */
    Map<String, Object> allSettings() {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("application.id", Workload.APPLICATION);
        all.put("bootstrap.servers", "simulated:9092");
        all.put("default.key.serde", Serdes.StringSerde.class);
        all.put("default.value.serde", Serdes.StringSerde.class);
        if (guarantee != Guarantee.EXACT_STATE) {
            all.put(
                    "processing.guarantee",
                    exactlyOnce() ? StreamsConfig.EXACTLY_ONCE_V2 : StreamsConfig.AT_LEAST_ONCE);
        }
        if (has(Fault.SLOW_RECORDS)) {
            all.put("default.timestamp.extractor", SlowRecords.class);
        }
        all.put("session.timeout.ms", SESSION_TIMEOUT_MS);
        all.put("max.poll.interval.ms", MAX_POLL_MS);
        all.put("repartition.purge.interval.ms", 200);
        all.put("rocksdb.config.setter", Disk.Tuning.class);
        if (storage != Storage.ROCKSDB) {
            all.put("dsl.store.suppliers.class", BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers.class);
        }
        return all;
    }
}
