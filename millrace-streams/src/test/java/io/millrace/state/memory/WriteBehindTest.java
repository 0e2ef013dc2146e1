package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.KeyValueRows;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes to disk that the task does not wait for, or puts off. */
class WriteBehindTest {
    private static final StoreSpec SPEC = Rig.spec(StoreShape.keyValue(true));

    @TempDir
    Path root;

    private final Queue<Runnable> writes = new ArrayDeque<>();

    @Test
    void theDiskGetsTheRowsAsTheyWereAtTheCommit() {
        Path directory = root.resolve("task");
        try (Rig rig = rig(directory)) {
            KeyValueRows store = beginAWrite(rig);
            put(store, "kept", "uncommitted.");
            put(store, "deleted", "uncommitted.");
            assertThat(directory).doesNotExist();

            writes.remove().run();
            rig.reopen();

            KeyValueRows reopened = rig.state.openKeyValue(SPEC);
            assertThat(rig.restore()).isZero();
            assertThat(Rig.valueOf(reopened.get(bytes("kept")))).isEqualTo("third value.");
            assertThat(reopened.get(bytes("deleted"))).isNull();
        }
    }

    @Test
    void aWriteThatNoThreadHasBegunIsDoneByWhoeverNeedsItAndCountsAgainstTheBudget() {
        long beforeBytes = TaskMemory.totalBytes();
        try (Rig rig = rig(root.resolve("task"))) {
            beginAWrite(rig);
            long rowBytes = 2L * Entry.OVERHEAD_BYTES
                    + "kept".length()
                    + "third value.".length()
                    + "backlog".length()
                    + Tail.MIN_BYTES;
            assertThat(TaskMemory.totalBytes() - beforeBytes).isEqualTo(rowBytes + 2 * Spill.COPY_BYTES);

            rig.reopen();

            assertThat(TaskMemory.totalBytes()).isEqualTo(beforeBytes);
            assertThat(Rig.valueOf(rig.state.openKeyValue(SPEC).get(bytes("kept"))))
                    .isEqualTo("third value.");
        }
    }

    @Test
    void afterAFailedWriteNoLaterOnePassesItsRowsOver() throws IOException {
        Path directory = root.resolve("task");
        try (Rig rig = rig(directory)) {
            KeyValueRows store = beginAWrite(rig);
            Files.createFile(directory);
            writes.remove().run();
            Files.delete(directory);

            put(store, "later", "value");
            assertThatThrownBy(rig::commit).isInstanceOf(ProcessorStateException.class);
            assertThatThrownBy(rig.state::close).isInstanceOf(ProcessorStateException.class);

            rig.open();
            KeyValueRows reopened = rig.state.openKeyValue(SPEC);
            assertThat(rig.restore()).isEqualTo(rig.changelog.size());
            assertThat(Rig.valueOf(reopened.get(bytes("kept")))).isEqualTo("third value.");
        }
    }

    @Test
    void aRestoreWritesAtItsEndOrAtItsOwnLimit() {
        try (Rig rig = rig(root.resolve("task"))) {
            rig.state.openKeyValue(SPEC);
            replay(rig, Tail.MAX_RESTORING_BYTES - (1 << 20));
            assertThat(writes).isEmpty();
            replay(rig, 1 << 20);
            writes.remove().run();

            replay(rig, Tail.MAX_BYTES);
            assertThat(writes).isEmpty();
            rig.state.confirm(Map.of());
            writes.remove().run();
        }
    }

    private Rig rig(Path directory) {
        return new Rig(directory, Rig.settings(Rig.AMPLE, Rig.AMPLE), writes::add);
    }

    private KeyValueRows beginAWrite(Rig rig) {
        KeyValueRows store = rig.state.openKeyValue(SPEC);
        put(store, "kept", "first value.");
        put(store, "deleted", "first value.");
        store.put(bytes("backlog"), new byte[(int) Tail.MIN_BYTES], 0, NO_HEADERS);
        rig.commit();
        put(store, "kept", "second value");
        put(store, "kept", "third value.");
        put(store, "deleted", null);
        rig.commit();
        assertThat(writes).hasSize(1);
        return store;
    }

    private static void replay(Rig rig, long logBytes) {
        byte[] megabyte = new byte[1 << 20];
        for (long replayed = 0; replayed < logBytes; replayed += megabyte.length) {
            rig.state.restore(
                    Rig.CHANGELOG, List.of(new ConsumerRecord<>(Rig.CHANGELOG.topic(), 0, 0, bytes("k"), megabyte)));
            rig.state.confirmMidRestore(Map.of());
        }
    }

    private static void put(KeyValueRows store, String key, String value) {
        store.put(bytes(key), bytes(value), 0, NO_HEADERS);
    }
}
