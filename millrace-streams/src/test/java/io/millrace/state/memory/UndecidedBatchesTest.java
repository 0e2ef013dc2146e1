package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.drain;
import static io.millrace.state.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.KeyValueRows;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.VersionedRows;
import io.millrace.state.WindowRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A persistent store without a changelog matches the committed input, wherever its process is killed. */
class UndecidedBatchesTest {
    private static final TopicPartition INPUT = new TopicPartition("in", 3);
    private static final StoreSpec KEY_VALUES = unlogged(StoreShape.keyValue(true));

    @TempDir
    Path root;

    private final Queue<Runnable> writes = new ArrayDeque<>();
    private Rig rig;
    private int kills;

    @BeforeEach
    void start() {
        rig = new Rig(root.resolve("task"), Rig.settings(Rig.AMPLE, Rig.AMPLE), writes::add);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({"0, ''", "10, a=1 b=1", "19, a=1 b=1", "20, a=2 c=2", "25, a=2 c=2"})
    void theCommittedOffsetsDecideWhichPreparedSealsCount(long committed, String expected) throws IOException {
        KeyValueRows store = rig.state.openKeyValue(KEY_VALUES);
        put(store, "a", "1");
        put(store, "b", "1");
        prepareAt(10);
        put(store, "a", "2");
        put(store, "b", null);
        put(store, "c", "2");
        StateChanges second = rig.state.seal(Map.of(INPUT, 20L));
        put(store, "a", "unsealed");
        second.prepare();
        second.prepare();

        kill();

        assertThat(rowsOnResumingAt(committed)).isEqualTo(expected);
    }

    @Test
    void aDroppedBatchStaysDroppedWhenTheInputLaterPassesItsOffsets() throws IOException {
        put(rig.state.openKeyValue(KEY_VALUES), "k", "aborted");
        prepareAt(10);
        kill();
        assertThat(rowsOnResumingAt(0)).isEmpty();

        kill();

        assertThat(rowsOnResumingAt(50)).isEmpty();
    }

    @Test
    void aBatchOutlastsClosingAndOpeningUntilTheTaskResumes() {
        put(rig.state.openKeyValue(KEY_VALUES), "k", "v");
        prepareAt(10);
        rig.reopen();
        assertThat(rig.state.openKeyValue(KEY_VALUES).get(bytes("k"))).isNull();
        rig.state.confirm(Map.of());
        rig.reopen();

        assertThat(rowsOnResumingAt(10)).isEqualTo("k=v");
    }

    @Test
    void confirmedRowsAreSafeBeforeAWriterHasPutThemInPlace() throws IOException {
        KeyValueRows store = rig.state.openKeyValue(KEY_VALUES);
        put(store, "a", "1");
        put(store, "b", "1");
        rig.confirm(prepareAt(10));
        put(store, "a", "2");
        rig.confirm(prepareAt(20));
        assertThat(writes).hasSize(1);

        kill();

        assertThat(rowsOnResumingAt(20)).isEqualTo("a=2 b=1");
    }

    @Test
    void aBatchThatWasConfirmedNeverOverwritesNewerRows() throws IOException {
        KeyValueRows store = rig.state.openKeyValue(KEY_VALUES);
        put(store, "k", "prepared");
        rig.confirm(prepareAt(10));
        put(store, "k", "never prepared");
        StateChanges late = rig.state.seal(Map.of(INPUT, 20L));
        rig.confirm(late);
        put(store, "k", "newest");
        rig.commit();
        late.prepare();

        kill();

        assertThat(rowsOnResumingAt(30)).isEqualTo("k=newest");
    }

    @Test
    void aLargeBatchComesBackWithItsHeadersAndTimestamps() throws IOException {
        KeyValueRows store = rig.state.openKeyValue(KEY_VALUES);
        for (int i = 0; i < 5; i++) {
            store.put(bytes("k" + i), new byte[600_000], i, new Header[] {new RecordHeader("h", bytes("x" + i))});
        }
        prepareAt(10);
        kill();
        store = rig.state.openKeyValue(KEY_VALUES);
        rig.state.resumeAt(Map.of(INPUT, 10L));

        assertThat(drain(
                        store.range(null, null, true),
                        row -> text(row.headers()[0].value()) + "@" + row.timestampMs() + ":" + row.value().length))
                .containsExactly("x0@0:600000", "x1@1:600000", "x2@2:600000", "x3@3:600000", "x4@4:600000");
    }

    @Test
    void theClockAndTheSequenceOfDuplicatesComeBackToo() throws IOException {
        StoreSpec spec = unlogged(Rig.timed(StoreKind.WINDOW, true, 100, 50, true));
        WindowRows store = rig.state.openWindow(spec);
        store.put(bytes("k"), 10, bytes("expired"), 0, NO_HEADERS);
        rig.commit();
        store.put(bytes("k"), 1000, bytes("first"), 0, NO_HEADERS);
        prepareAt(10);
        kill();
        store = rig.state.openWindow(spec);
        rig.state.resumeAt(Map.of(INPUT, 10L));
        assertThat(drain(store.fetch(bytes("k"), 0, 2000, true), Rig::valueOf)).containsExactly("first");

        store.put(bytes("k"), 1000, bytes("second"), 0, NO_HEADERS);
        store.put(bytes("k"), 1000, bytes("third"), 0, NO_HEADERS);

        assertThat(drain(store.fetch(bytes("k"), 0, 2000, true), Rig::valueOf))
                .containsExactly("first", "second", "third");
    }

    @Test
    void versionsComeBackWithTheirValidity() throws IOException {
        StoreSpec spec = unlogged(Rig.timed(StoreKind.VERSIONED, true, 100, 50, false));
        VersionedRows store = rig.state.openVersioned(spec);
        store.put(bytes("k"), bytes("a"), 10);
        rig.commit();
        store.put(bytes("k"), bytes("b"), 20);
        store.put(bytes("k"), null, 30);
        prepareAt(10);
        kill();
        store = rig.state.openVersioned(spec);
        rig.state.resumeAt(Map.of(INPUT, 10L));

        assertThat(drain(
                        store.history(bytes("k"), 0, 100, true),
                        row -> Rig.valueOf(row) + row.startMs() + "-" + row.endMs()))
                .containsExactly("a10-20", "b20-30");
    }

    @Test
    void aBatchIsNotMisreadByAStoreOfAnotherKind() {
        put(rig.state.openKeyValue(KEY_VALUES), "k", "v");
        prepareAt(10);
        StoreSpec windows = unlogged(Rig.timed(StoreKind.WINDOW, true, 100, 50, false));

        assertThatThrownBy(() -> {
                    kill();
                    rig.state.openWindow(windows);
                })
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContaining("no changelog");
    }

    @Test
    void aSealCannotBePreparedOnceItsStoreIsClosed() {
        put(rig.state.openKeyValue(KEY_VALUES), "k", "v");
        StateChanges seal = rig.state.seal(Map.of(INPUT, 10L));
        rig.state.close();

        assertThatThrownBy(seal::prepare).isInstanceOf(ProcessorStateException.class);
        assertThat(rig.directory).doesNotExist();
    }

    private StateChanges prepareAt(long nextOffset) {
        StateChanges seal = rig.state.seal(Map.of(INPUT, nextOffset));
        seal.prepare();
        return seal;
    }

    private void kill() throws IOException {
        Path copy = rig.copyFilesTo(root.resolve("copy" + kills++));
        rig.close();
        rig = new Rig(copy, Rig.AMPLE);
    }

    private String rowsOnResumingAt(long committed) {
        KeyValueRows store = rig.state.openKeyValue(KEY_VALUES);
        rig.state.resumeAt(committed == 0 ? Map.of() : Map.of(INPUT, committed));
        List<String> rows = drain(store.range(null, null, true), row -> text(row.key()) + "=" + Rig.valueOf(row));
        return String.join(" ", rows);
    }

    private static StoreSpec unlogged(StoreShape shape) {
        return new StoreSpec("unlogged", shape, DslStoreFormat.HEADERS, false, false);
    }

    private static void put(KeyValueRows store, String key, String value) {
        store.put(bytes(key), bytes(value), 0, NO_HEADERS);
    }
}
