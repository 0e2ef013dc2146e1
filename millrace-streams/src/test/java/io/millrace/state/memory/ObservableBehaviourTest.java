package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.drain;
import static io.millrace.state.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.RowIterator;
import io.millrace.state.SessionRows;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.TaskState;
import io.millrace.state.WindowRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.query.Position;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What users and changelogs see. Orders, bytes and limits of expiry are those that Kafka Streams 4.4.0 shows. */
class ObservableBehaviourTest {
    @TempDir
    Path directory;

    private Rig rig;
    private final List<String> emitted = new ArrayList<>();

    @BeforeEach
    void start() {
        rig = new Rig(directory, Rig.AMPLE);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void persistentWindowsAreScannedBySegmentThenByJoinedBytes() {
        assertThat(allWindows(true))
                .containsExactly("a\0@1", "a\0@2", "a@1", "a@2", "b@1", "b@2", "a\0@60001", "a@60001", "b@60001");
    }

    @Test
    void inMemoryWindowsAreScannedByStartThenByKey() {
        assertThat(allWindows(false))
                .containsExactly("a@1", "a\0@1", "b@1", "a@2", "a\0@2", "b@2", "a@60001", "a\0@60001", "b@60001");
    }

    private List<String> allWindows(boolean persistent) {
        WindowRows store =
                rig.state.openWindow(Rig.spec(Rig.timed(StoreKind.WINDOW, persistent, 120_000, 60_000, false)));
        for (long startMs : new long[] {2, 1, 60_001}) {
            List.of("b", "a", "a\0").forEach(key -> store.put(bytes(key), startMs, bytes("v"), 0, NO_HEADERS));
        }
        return drain(store.range(null, null, 0, Long.MAX_VALUE, true), row -> text(row.key()) + "@" + row.startMs());
    }

    @Test
    void anExpiredWriteIsLoggedAndCountedButNotStored() {
        WindowRows store = rig.state.openWindow(Rig.spec(Rig.timed(StoreKind.WINDOW, true, 100, 60_000, false)));
        AtomicInteger dropped = new AtomicInteger();
        store.onExpiredWrite(dropped::incrementAndGet);
        store.put(bytes("z"), 1000, bytes("v"), 5, NO_HEADERS);
        store.put(bytes("k"), 900, bytes("v"), 6, NO_HEADERS);
        store.put(bytes("k"), 901, bytes("w"), 7, NO_HEADERS);

        assertThat(drain(store.fetch(bytes("k"), 0, 2000, true), Rig::valueOf)).containsExactly("w");
        assertThat(dropped).hasValue(1);
        assertThat(committed())
                .containsExactly(
                        "7a00000000000003e800000000=v@5",
                        "6b000000000000038400000000=v@6",
                        "6b000000000000038500000000=w@7");
    }

    @Test
    void duplicatesContinueTheirSequenceAfterARestore() {
        var spec = Rig.spec(Rig.timed(StoreKind.WINDOW, false, 100, 0, true));
        WindowRows store = rig.state.openWindow(spec);
        store.put(bytes("k"), 100, bytes("v"), 100, new Header[] {new RecordHeader("h", bytes("x"))});
        store.put(bytes("k"), 100, null, 100, NO_HEADERS);
        assertThat(committed())
                .containsExactly("6b000000000000006400000001=v@100", "6b000000000000006400000002=null@100");
        assertThat(rig.changelog.get(0).headers()).containsExactly(new RecordHeader("h", bytes("x")));

        rig.reopen();
        store = rig.state.openWindow(spec);
        rig.restore();
        store.put(bytes("k"), 100, bytes("w"), 100, NO_HEADERS);

        assertThat(committed()).containsExactly("6b000000000000006400000003=w@100");
        assertThat(drain(store.fetch(bytes("k"), 0, 200, true), Rig::valueOf)).containsExactly("v", "w");
    }

    @Test
    void aSessionThatGrowsWithinOneCommitIsLoggedOnce() {
        SessionRows store = rig.state.openSession(Rig.spec(Rig.timed(StoreKind.SESSION, false, 100, 0, false)));
        for (long endMs = 100; endMs <= 104; endMs++) {
            store.put(bytes("k"), 100, endMs, bytes("w"), endMs, NO_HEADERS);
            if (endMs > 100) {
                store.put(bytes("k"), 100, endMs - 1, null, endMs, NO_HEADERS);
            }
        }
        assertThat(committed()).containsExactly("6b00000000000000680000000000000064=w@104");
    }

    @Test
    void aSessionThatIsDeletedBeforeItsSuccessorIsPutIsLoggedOnceToo() {
        SessionRows store = rig.state.openSession(Rig.spec(Rig.timed(StoreKind.SESSION, true, 100, 60_000, false)));
        for (long endMs = 100; endMs <= 104; endMs++) {
            if (endMs > 100) {
                store.put(bytes("k"), 100, endMs - 1, null, endMs, NO_HEADERS);
            }
            store.put(bytes("k"), 100, endMs, bytes("w"), endMs, NO_HEADERS);
        }
        assertThat(committed()).containsExactly("6b00000000000000680000000000000064=w@104");
    }

    @Test
    void aDeletedRowStillMovesTheRestoredClock() {
        var spec = Rig.spec(Rig.timed(StoreKind.WINDOW, false, 100, 0, false));
        WindowRows store = rig.state.openWindow(spec);
        store.put(bytes("k"), 900, bytes("expired"), 0, NO_HEADERS);
        store.put(bytes("z"), 1000, bytes("v"), 0, NO_HEADERS);
        store.put(bytes("z"), 1000, null, 0, NO_HEADERS);
        rig.commit();
        rig.reopen();
        store = rig.state.openWindow(spec);
        rig.restore();

        assertThat(store.get(bytes("k"), 900)).isNull();
    }

    @Test
    void aRowThatAnUnconfirmedSealHasLoggedNeedsItsTombstone() {
        KeyValueRows store = keyValues();
        put(store, "k", "v");
        rig.state.seal();
        put(store, "k", null);

        assertThat(committed()).containsExactly("6b=null@0");
    }

    @Test
    void theCacheEmitsLeastRecentlyWrittenFirstOnTheInputThatWrote() {
        KeyValueRows store = keyValues();
        store.emitTo((current, previous) -> emitted.add(text(current.key()) + ":" + Rig.valueOf(previous) + ">"
                + Rig.valueOf(current) + "#" + rig.input.offset()));
        int offset = 0;
        for (String write : List.of("c1", "b1", "a1", "b2", "x1", "x")) {
            rig.input.moveTo("in", 0, offset++, null, null);
            put(store, write.substring(0, 1), write.length() == 1 ? null : write.substring(1));
        }
        store.get(bytes("c"));
        assertThat(emitted).isEmpty();

        assertThat(committed()).containsExactly("63=1@0", "61=1@0", "62=2@0");
        assertThat(emitted).containsExactly("c:null>1#0", "a:null>1#2", "b:null>2#3");
        assertThat(rig.input.offset()).isEqualTo(5);
    }

    @Test
    void aCacheWithoutRoomEmitsWithinPut() {
        try (Rig uncached = new Rig(directory, Rig.settings(Rig.AMPLE, 0))) {
            KeyValueRows store = uncached.state.openKeyValue(Rig.spec(StoreShape.keyValue(false)));
            store.emitTo((current, previous) -> emitted.add(Rig.valueOf(previous) + ">" + Rig.valueOf(current)));
            put(store, "k", "1");
            put(store, "k", "2");
            put(store, "k", null);
            put(store, "k", null);

            assertThat(emitted).containsExactly("null>1", "1>2", "2>null");
        }
    }

    @Test
    void updatesBehindAFailingListenerAreStillOwed() {
        KeyValueRows store = keyValues();
        store.emitTo((current, previous) -> emitted.add(String.valueOf(Integer.parseInt(Rig.valueOf(current)))));
        put(store, "a", "not a number");
        put(store, "b", "2");

        assertThatThrownBy(rig.state::emitCached).isInstanceOf(NumberFormatException.class);
        rig.state.emitCached();
        assertThat(emitted).containsExactly("2");
    }

    @Test
    void anLruStoreDeletesTheLeastRecentlyUsedRowAndIsRestoredAsItWas() {
        var spec = Rig.spec(new StoreShape(StoreKind.KEY_VALUE, false, 0, 0, 0, false, 3));
        KeyValueRows store = rig.state.openKeyValue(spec);
        for (String key : List.of("c", "b", "a")) {
            put(store, key, "1");
        }
        rig.commit();
        store.get(bytes("c"));
        put(store, "d", "1");
        assertThat(committed()).containsExactly("64=1@0", "62=null@0");

        rig.reopen();
        store = rig.state.openKeyValue(spec);
        rig.restore();
        assertThat(drain(store.range(null, null, true), row -> text(row.key()))).containsExactly("a", "c", "d");
    }

    @Test
    void puttingAheadOfAnIteratorDoesNotProlongIt() {
        KeyValueRows store = keyValues();
        for (int i = 100; i < 200; i++) {
            put(store, "k" + i, "v");
        }
        assertThat(drain(store.range(null, null, true), row -> {
                    put(store, "z" + text(row.key()), "v");
                    return row;
                }))
                .hasSize(100);
    }

    @Test
    void thePositionFollowsWritesAndSurvivesReopening() {
        KeyValueRows store = keyValues();
        rig.input.moveTo("in", 3, 41, null, null);
        put(store, "k", "v");
        rig.commit();
        rig.input.moveTo("in", 3, 42, null, null);
        put(store, "k", "w");

        Position committed = Position.emptyPosition().withComponent("in", 3, 41);
        assertThat(store.position()).isEqualTo(Position.emptyPosition().withComponent("in", 3, 42));
        assertThat(store.shared(IsolationLevel.READ_COMMITTED).position()).isEqualTo(committed);
        rig.reopen();
        assertThat(keyValues().position()).isEqualTo(committed);
    }

    @Test
    void viewsAndIteratorsOfAClosedStoreSaySo() {
        KeyValueRows store = keyValues();
        put(store, "k", "v");
        KeyValueRows view = store.shared(IsolationLevel.READ_UNCOMMITTED);
        RowIterator rows = view.range(null, null, true);
        rig.state.close();

        assertThat(view.isOpen()).isFalse();
        assertThatThrownBy(() -> view.get(bytes("k"))).isInstanceOf(InvalidStateStoreException.class);
        assertThatThrownBy(rows::hasNext).isInstanceOf(InvalidStateStoreException.class);
    }

    @Test
    void standaloneStateCommitsEveryWriteAndNeverCaches() {
        try (TaskState state = TieredBackend.standalone(new InputCursor())) {
            KeyValueRows store = state.openKeyValue(Rig.spec(StoreShape.keyValue(true)));
            assertThat(store.emitTo((current, previous) -> {})).isFalse();
            put(store, "k", "v");

            assertThat(Rig.valueOf(store.shared(IsolationLevel.READ_COMMITTED).get(bytes("k"))))
                    .isEqualTo("v");
            assertThat(store.approximateSize()).isEqualTo(1);
        }
    }

    private KeyValueRows keyValues() {
        return rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(true)));
    }

    private static void put(KeyValueRows store, String key, String value) {
        store.put(bytes(key), bytes(value), 0, NO_HEADERS);
    }

    private List<String> committed() {
        return rig.commit().stream()
                .map(record ->
                        HexFormat.of().formatHex(record.key()) + "=" + text(record.value()) + "@" + record.timestamp())
                .toList();
    }
}
