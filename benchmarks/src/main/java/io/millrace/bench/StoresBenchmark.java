package io.millrace.bench;

import static java.util.Objects.requireNonNull;

import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.LogPosition;
import io.millrace.state.NextKeys;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.WindowRows;
import io.millrace.state.memory.StateSettings;
import io.millrace.state.memory.TieredBackend;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.processor.TaskId;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** What one record costs in the memory tier, with the making of its key and value: {@code ./bench stores}. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 6, time = 1)
@Fork(
        value = 1,
        jvmArgs = {"-Xms2g", "-Xmx2g", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch"})
public class StoresBenchmark {
    /** A keyed count between two commits: every key has a row, and an uncommitted change. */
    @State(Scope.Thread)
    public static class Counts {
        @Param({"1000", "1000000"})
        public int keys;

        @Param({"false", "true"})
        public boolean announced;

        final SplittableRandom random = new SplittableRandom(1);
        final TaskState task = openTask(Map.of("counts", new StoreLog("counts", true)));
        final KeyValueRows rows = task.openKeyValue(
                new StoreSpec("counts", StoreShape.keyValue(false), DslStoreFormat.TIMESTAMPED, false, true));

        @Setup
        public void fill() {
            for (int key = 0; key < keys; key++) {
                rows.put(bytes(key), bytes(0), 0, Row.NO_HEADERS);
            }
        }
    }

    /** Two streams that take turns, a record each millisecond, so that a fetch finds half a row on average. */
    @State(Scope.Thread)
    public static class Join {
        static final int KEYS = 1_000;
        static final int VALUE_BYTES = 100;
        static final long WITHIN_MS = 1_000;
        static final long RECORDS_PER_COMMIT = 50_000;
        static final StoreShape SHAPE = new StoreShape(
                StoreKind.WINDOW, false, 2 * WITHIN_MS, 60_000, 2 * WITHIN_MS, true, StoreShape.UNBOUNDED);

        final SplittableRandom random = new SplittableRandom(1);
        final TaskState task =
                openTask(Map.of("left", new StoreLog("left", true), "right", new StoreLog("right", true)));
        final WindowRows left = task.openWindow(new StoreSpec("left", SHAPE, DslStoreFormat.PLAIN, false, true));
        final WindowRows right = task.openWindow(new StoreSpec("right", SHAPE, DslStoreFormat.PLAIN, false, true));
        long nowMs = WITHIN_MS;

        void commit(Blackhole changelog) {
            task.emitCached();
            StateChanges changes = task.seal();
            changes.forEach(changelog::consume);
            LogPosition reached = new LogPosition(nowMs / 2, Uuid.ONE_UUID, nowMs);
            task.confirm(Map.of(new TopicPartition("left", 0), reached, new TopicPartition("right", 0), reached));
        }
    }

    @Benchmark
    @OperationsPerInvocation(NextKeys.MAX)
    public void count(Counts counts) {
        List<ConsumerRecord<byte[], byte[]>> batch = new ArrayList<>(NextKeys.MAX);
        for (int i = 0; i < NextKeys.MAX; i++) {
            byte[] key = bytes(counts.random.nextInt(counts.keys));
            batch.add(new ConsumerRecord<>("input", 0, i, key, key));
        }
        if (counts.announced) {
            counts.task.expect(new NextKeys(batch.iterator()), 0);
        }
        for (ConsumerRecord<byte[], byte[]> record : batch) {
            byte[] key = record.key();
            byte[] count = requireNonNull(requireNonNull(counts.rows.get(key)).value());
            counts.rows.put(key, bytes(ByteBuffer.wrap(count).getLong() + 1), 0, Row.NO_HEADERS);
        }
    }

    @Benchmark
    public void join(Join join, Blackhole sink) {
        long nowMs = ++join.nowMs;
        WindowRows own = nowMs % 2 == 0 ? join.left : join.right;
        WindowRows other = nowMs % 2 == 0 ? join.right : join.left;
        byte[] key = bytes(join.random.nextInt(Join.KEYS));
        try (RowIterator matches = other.fetch(key, nowMs - Join.WITHIN_MS, nowMs + Join.WITHIN_MS, true)) {
            while (matches.hasNext()) {
                sink.consume(matches.next().value());
            }
        }
        own.put(key, nowMs, new byte[Join.VALUE_BYTES], nowMs, Row.NO_HEADERS);
        if (nowMs % Join.RECORDS_PER_COMMIT == 0) {
            join.commit(sink);
        }
    }

    /** In-memory stores never create the directory, and hold nothing that outlives their forked JVM. */
    private static TaskState openTask(Map<String, StoreLog> logs) {
        StateSettings settings = new StateSettings(1L << 30, 0, 0, StateSettings.NO_LIMIT, null, Map.of());
        Path directory = Path.of(System.getProperty("java.io.tmpdir"), "millrace-stores-" + UUID.randomUUID());
        return new TieredBackend(settings).open(new TaskId(0, 0), directory, logs, new InputCursor());
    }

    private static byte[] bytes(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }
}
