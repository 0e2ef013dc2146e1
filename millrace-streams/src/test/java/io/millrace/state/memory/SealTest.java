package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Lifetime;
import io.millrace.state.Row;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.WindowRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.query.Position;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds between a seal and its confirm, while the task goes on. */
class SealTest {
    @TempDir
    Path directory;

    private Rig rig;

    @BeforeEach
    void start() {
        rig = new Rig(directory, Rig.AMPLE);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void aConfirmCoversTheRowsAndThePositionOfItsSealAndNothingLater() {
        KeyValueRows store = keyValues();
        KeyValueRows committed = store.shared(IsolationLevel.READ_COMMITTED);
        rig.input.moveTo("in", 3, 41, null, null);
        put(store, "k", "sealed");
        StateChanges seal = rig.seal();
        assertThat(rig.state.hasUnsealedWrites()).isFalse();
        assertThat(rig.state.hasUncommittedWrites()).isTrue();

        rig.input.moveTo("in", 3, 42, null, null);
        put(store, "k", "later");
        assertThat(committed.get(bytes("k"))).isNull();
        rig.confirm(seal);

        assertThat(Rig.valueOf(committed.get(bytes("k")))).isEqualTo("sealed");
        assertThat(committed.position()).isEqualTo(Position.emptyPosition().withComponent("in", 3, 41));
        assertThat(rig.state.hasUnsealedWrites()).isTrue();
        rig.commit();
        assertThat(Rig.valueOf(committed.get(bytes("k")))).isEqualTo("later");
        assertThat(rig.state.hasUncommittedWrites()).isFalse();
    }

    @Test
    void aConfirmCoversEverySealBeforeIt() {
        KeyValueRows store = keyValues();
        put(store, "k", "1");
        put(store, "first", "1");
        rig.append(rig.seal());
        put(store, "k", "2");
        StateChanges second = rig.seal();
        put(store, "k", "3");
        rig.confirm(second);
        rig.reopen();

        assertThat(Rig.drain(keyValues().range(null, null, true), Rig::valueOf)).containsExactly("1", "2");
    }

    @Test
    void aRowThatComesAndGoesAfterItsSealedDeletionIsNotLoggedAgain() {
        KeyValueRows store = keyValues();
        put(store, "k", "old");
        rig.commit();
        put(store, "k", null);
        StateChanges seal = rig.seal();
        put(store, "k", "brief");
        put(store, "k", null);

        assertThat(Rig.valueOf(store.shared(IsolationLevel.READ_COMMITTED).get(bytes("k"))))
                .isEqualTo("old");
        assertThat(rig.confirm(seal)).hasSize(1);
        assertThat(rig.commit()).isEmpty();
    }

    @Test
    void aRowThatComesAndGoesIsLoggedOnlyWhileEveryDeletionIs() {
        KeyValueRows store = keyValues();
        rig.state.logEveryDeletion(true);
        put(store, "logged", "v");
        put(store, "logged", null);
        rig.state.logEveryDeletion(false);
        put(store, "unlogged", "v");
        put(store, "unlogged", null);

        assertThat(rig.commit())
                .map(record -> text(record.key()) + "=" + text(record.value()))
                .containsExactly("logged=null");
    }

    @Test
    void theSizeOfASealIsKnownBeforehand() {
        KeyValueRows store = keyValues();
        put(store, "gone", null);
        put(store, "key", "a value that is replaced");
        store.put(bytes("key"), bytes("value"), 0, new Header[] {new RecordHeader("h", bytes("xy"))});
        put(store, "brief", "v");
        put(store, "brief", null);
        long expectedBytes = (4 + 32) + (3 + 5 + 3 + 32);
        assertThat(rig.state.unsealedLogBytes()).isEqualTo(expectedBytes);

        StateChanges seal = rig.seal();

        assertThat(seal.bytes()).isEqualTo(expectedBytes);
        assertThat(seal.isEmpty()).isFalse();
        List<String> keys = new ArrayList<>();
        seal.forEachPut(record -> keys.add("put " + text(record.key())));
        seal.forEachDeletion(record -> keys.add("delete " + text(record.key())));
        assertThat(keys).containsExactly("put key", "delete gone");
        assertThat(rig.state.unsealedLogBytes()).isZero();
        assertThat(rig.seal().isEmpty()).isTrue();
    }

    @Test
    void updatesMustBeEmittedBeforeASealButMayBeHeldAtItsConfirm() {
        KeyValueRows store = keyValues();
        List<String> emitted = new ArrayList<>();
        store.emitTo((current, previous) -> emitted.add(Rig.valueOf(previous) + ">" + Rig.valueOf(current)));
        put(store, "k", "1");
        assertThatThrownBy(rig.state::seal).isInstanceOf(IllegalStateException.class);

        StateChanges seal = rig.seal();
        put(store, "k", "2");
        rig.confirm(seal);
        rig.state.emitCached();

        assertThat(emitted).containsExactly("null>1", "1>2");
    }

    @Test
    void aCachingAggregationShowsPastWindowsWhileTheyFitItsCache() {
        try (Rig small = new Rig(directory.resolve("small"), Rig.settings(Rig.AMPLE, 20_000))) {
            StoreSpec spec = new StoreSpec(
                    Rig.STORE,
                    Rig.timed(StoreKind.WINDOW, true, 100, 50, false),
                    DslStoreFormat.TIMESTAMPED,
                    true,
                    true,
                    new Lifetime(100, 100));
            WindowRows store = small.state.openWindow(spec);
            for (long startMs = 1000; startMs <= 9000; startMs += 1000) {
                store.put(bytes("k"), startMs, bytes("v"), 0, NO_HEADERS);
                small.commit();
            }

            assertThat(Rig.drain(store.fetch(bytes("k"), 0, 9000, true), Row::startMs))
                    .containsExactly(6000L, 7000L, 8000L, 9000L);
            assertThat(Rig.drain(store.recall(bytes("k"), 0, 9000), Row::startMs))
                    .containsExactly(9000L);

            small.state.wipe();
            small.open();
            store = small.state.openWindow(spec);
            small.restore();
            small.commit();
            assertThat(Rig.drain(store.fetch(bytes("k"), 0, 9000, true), Row::startMs))
                    .containsExactly(9000L);
        }
    }

    @Test
    void aStoreThatExpiresAtCommitRefusesWritesToWhatItsSealHasExpired() {
        rig.close();
        rig = new Rig(directory, Rig.settings(Rig.AMPLE, 0));
        StoreShape shape = Rig.timed(StoreKind.WINDOW, true, 100, 50, false);
        WindowRows store = rig.state.openWindow(
                new StoreSpec(Rig.STORE, shape, DslStoreFormat.TIMESTAMPED, true, true, new Lifetime(100, 100)));
        AtomicInteger refused = new AtomicInteger();
        store.onExpiredWrite(refused::incrementAndGet);
        store.put(bytes("k"), 10, bytes("early"), 0, NO_HEADERS);
        rig.commit();
        store.put(bytes("k"), 1000, bytes("late"), 0, NO_HEADERS);
        assertThat(store.get(bytes("k"), 10)).isNotNull();

        StateChanges seal = rig.seal();
        store.put(bytes("k"), 10, bytes("again"), 0, NO_HEADERS);

        assertThat(refused).hasValue(1);
        assertThat(store.get(bytes("k"), 10)).isNull();
        WindowRows committed = store.shared(IsolationLevel.READ_COMMITTED);
        assertThat(Rig.valueOf(committed.get(bytes("k"), 10))).isEqualTo("early");
        rig.confirm(seal);
        assertThat(committed.get(bytes("k"), 10)).isNull();
    }

    @Test
    void sealedWritesCountAsUncommittedUntilTheyAreConfirmed() {
        try (Rig limited = new Rig(directory, new StateSettings(Rig.AMPLE, 1, 0, 10_000, null, Map.of()))) {
            limited.state
                    .openKeyValue(Rig.spec(StoreShape.keyValue(false)))
                    .put(bytes("k"), new byte[12_000], 0, NO_HEADERS);
            StateChanges seal = limited.seal();
            assertThat(limited.state.needsCommit()).isTrue();

            limited.confirm(seal);
            assertThat(limited.state.needsCommit()).isFalse();
        }
    }

    @Test
    void duplicatesStopAskingForACommitOnceTheyAreSealed() {
        WindowRows store = rig.state.openWindow(Rig.spec(Rig.timed(StoreKind.WINDOW, false, 100, 0, true)));
        byte[] megabyte = new byte[1 << 20];
        for (long written = 0; written < TieredBackend.MAX_UNMERGEABLE_BYTES; written += megabyte.length) {
            store.put(bytes("k"), 0, megabyte, 0, NO_HEADERS);
        }
        assertThat(rig.state.needsCommit()).isTrue();

        rig.seal();

        assertThat(rig.state.needsCommit()).isFalse();
    }

    private KeyValueRows keyValues() {
        return rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(true)));
    }

    private static void put(KeyValueRows store, String key, String value) {
        store.put(bytes(key), bytes(value), 0, NO_HEADERS);
    }
}
