package io.millrace.state.memory;

import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.LogPosition;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.processor.TaskId;

/**
 * Fills stores and reads them back in a process of its own, and prints how far its memory, threads and open files grew
 * at most. It reads those from Linux. Run it with a heap that is touched in advance, so that the resident size grows
 * only by native memory.
 */
public final class MemoryProcess {
    private static final int VALUE_BYTES = 500;
    private static final int SAMPLES = 10;
    private static final Path PROCESS = Path.of("/proc/self");

    private final Map<TaskState, Map<TopicPartition, LogPosition>> tasks = new HashMap<>();
    private final List<KeyValueRows> stores = new ArrayList<>();
    private final Map<String, Long> peaks = new TreeMap<>();
    private long commits;

    private MemoryProcess() {}

    /** Takes a directory, the numbers of tasks and of stores in each, and the MiB of state, heap and native budget. */
    public static void main(String[] args) throws IOException {
        Path directory = Path.of(args[0]);
        int[] numbers = Stream.of(args).skip(1).mapToInt(Integer::parseInt).toArray();
        // Classes and the native library are no part of the budgets.
        new MemoryProcess().run(directory.resolve("first"), 1, 1, 2, settings(1, 1));
        MemoryProcess process = new MemoryProcess();
        process.run(directory.resolve("second"), numbers[0], numbers[1], numbers[2], settings(numbers[3], numbers[4]));
        process.peaks.forEach((name, peak) -> System.out.println(name + "=" + peak));
    }

    private static StateSettings settings(long heapMib, long nativeMib) {
        return new StateSettings(heapMib << 20, nativeMib << 20, 0, StateSettings.NO_LIMIT, null, Map.of());
    }

    private void run(Path directory, int taskCount, int storesPerTask, long stateMib, StateSettings settings)
            throws IOException {
        Map<String, Long> before = measure();
        try (TieredBackend backend = new TieredBackend(settings)) {
            for (int task = 0; task < taskCount; task++) {
                open(backend, new TaskId(0, task), directory, storesPerTask);
            }
            int rows = (int) ((stateMib << 20) / VALUE_BYTES);
            for (int step = 0; step < rows + rows / 4; step++) {
                if (step < rows) {
                    write(step);
                } else {
                    read((step - rows) * 4 + step % 3);
                }
                if (step % (rows / SAMPLES) == 0) {
                    measure().forEach((name, now) -> peaks.merge(name, now - before.get(name), Math::max));
                }
            }
        }
    }

    private void open(TieredBackend backend, TaskId task, Path directory, int storeCount) {
        Map<String, StoreLog> logs = new HashMap<>();
        for (int store = 0; store < storeCount; store++) {
            logs.put("store" + store, new StoreLog("log" + store, true));
        }
        TaskState state = backend.open(task, directory.resolve(task.toString()), logs, new InputCursor());
        tasks.put(state, new HashMap<>());
        logs.forEach((name, log) -> {
            stores.add(state.openKeyValue(
                    new StoreSpec(name, StoreShape.keyValue(true), DslStoreFormat.TIMESTAMPED, false, true)));
            tasks.get(state).put(new TopicPartition(log.topic(), task.partition()), position());
        });
    }

    private void write(int row) {
        stores.get(row % stores.size()).put(key(row), value(row), row, new Header[0]);
        if (tasks.keySet().stream().anyMatch(TaskState::needsCommit)) {
            commits++;
            tasks.forEach((state, positions) -> {
                StateChanges changes = state.seal();
                changes.forEach(record -> {});
                positions.replaceAll((log, earlier) -> position());
                state.confirm(positions);
            });
        }
    }

    private LogPosition position() {
        return new LogPosition(commits, Uuid.ONE_UUID, 0);
    }

    private void read(int row) {
        if (!Arrays.equals(stores.get(row % stores.size()).get(key(row)).value(), value(row))) {
            throw new AssertionError("Row " + row + " has changed.");
        }
    }

    private static byte[] key(int row) {
        return ByteBuffer.allocate(Long.BYTES)
                .putLong(row * 0x9E3779B97F4A7C15L)
                .array();
    }

    private static byte[] value(int row) {
        return ByteBuffer.allocate(VALUE_BYTES).putInt(row).array();
    }

    private static Map<String, Long> measure() throws IOException {
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        List<String> status = Files.readAllLines(PROCESS.resolve("status"));
        try (Stream<Path> files = Files.list(PROCESS.resolve("fd"))) {
            return Map.of(
                    "heapKib", heap >> 10,
                    "nativeKib", field(status, "RssAnon:"),
                    "threads", field(status, "Threads:"),
                    "files", files.count());
        }
    }

    private static long field(List<String> status, String name) {
        return status.stream()
                .filter(line -> line.startsWith(name))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }
}
