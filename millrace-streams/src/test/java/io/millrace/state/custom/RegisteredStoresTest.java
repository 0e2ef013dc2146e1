package io.millrace.state.custom;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.memory.Rig;
import io.millrace.state.memory.StateSettings;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.BatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegisteredStoresTest {
    @TempDir
    Path directory;

    private final List<String> events = new ArrayList<>();

    private class UsersStore implements StateStore {
        private final boolean persistent;

        UsersStore(boolean persistent) {
            this.persistent = persistent;
        }

        @Override
        public String name() {
            return Rig.STORE;
        }

        @Override
        public void init(StateStoreContext context, StateStore root) {}

        @Override
        public void commit(Map<TopicPartition, Long> offsets) {
            events.add("commit " + offsets.values());
        }

        @Override
        public void close() {
            events.add("close");
        }

        @Override
        public boolean persistent() {
            return persistent;
        }

        @Override
        public boolean isOpen() {
            return true;
        }
    }

    @Test
    void aStoreThatIsNotPersistentIsLoggedCommittedClosedAndRestoredInFull() {
        try (Rig rig = new Rig(directory, Rig.AMPLE)) {
            rig.state.register(new UsersStore(false), null, () -> events.add("callback"));
            rig.state.onEmitCached(Rig.STORE, () -> log(rig, "c", "cached"), () -> false);
            log(rig, "a", null);
            log(rig, "b", null);
            log(rig, "b", "back");
            rig.commit();
            rig.reopen();
            BatchingStateRestoreCallback restore = pairs -> events.add(pairs.stream()
                    .map(pair -> text(pair.key) + "=" + text(pair.value))
                    .toList()
                    .toString());
            rig.state.register(new UsersStore(false), restore, null);
            rig.restore();

            assertThat(events)
                    .containsExactly(
                            "commit [3]", "callback", "close", "[b=null, b=back, c=cached, a=null]", "commit [3]");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "exactly_once_v2, committed, true",
        "exactly_once_v2, uncommitted, false",
        "exactly_once_v2, crash, false",
        "exactly_once_v2, sealed, false",
        ", committed, true",
        ", uncommitted, false",
        ", sealed, false",
        ", crash, false",
        "at_least_once, uncommitted, true",
        "at_least_once, crash, true"
    })
    void filesThatMayHoldAbortedWritesAreDeleted(String guarantee, String ending, boolean kept) throws IOException {
        Map<String, Object> configs =
                guarantee == null ? Map.of() : Map.of(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee);
        StateSettings settings = new StateSettings(Rig.AMPLE, 1, 0, -1, null, configs);
        try (Rig first = new Rig(directory, settings)) {
            Path file = Files.writeString(directory.resolve("rows"), "v");
            first.state.register(new UsersStore(true), null, null);
            log(first, "k", "v");
            first.commit();
            if (ending.equals("uncommitted") || ending.equals("sealed")) {
                log(first, "k", "w");
            }
            if (ending.equals("sealed")) {
                first.seal();
            }
            if (!ending.equals("crash")) {
                first.state.close();
            }

            try (Rig second = new Rig(directory, settings)) {
                second.state.register(new UsersStore(true), null, null);
                assertThat(Files.exists(file)).isEqualTo(kept);
                assertThat(second.state.positions().containsKey(Rig.CHANGELOG)).isEqualTo(kept);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "logged, true",
        "logged resume, false",
        "logged resume unlogged, true",
        "logged unlogged resume, true",
        "unlogged logged resume, true"
    })
    void byDefaultACrashDeletesFilesOnlyIfTheyWereWrittenAndKafkaHasThemAll(String steps, boolean kept)
            throws IOException {
        StateStore unlogged = new UsersStore(true) {
            @Override
            public String name() {
                return "unlogged";
            }
        };
        try (Rig first = new Rig(directory, Rig.AMPLE)) {
            Path file = Files.writeString(directory.resolve("rows"), "v");
            for (String step : steps.split(" ", -1)) {
                switch (step) {
                    case "logged" -> first.state.register(new UsersStore(true), null, null);
                    case "unlogged" -> first.state.register(unlogged, null, null);
                    default -> first.state.resumeAt(Map.of());
                }
            }
            first.commit();

            new Rig(directory, Rig.AMPLE).close();
            assertThat(Files.exists(file)).isEqualTo(kept);
        }
    }

    @ParameterizedTest
    @CsvSource({"exactly_once_v2", "at_least_once"})
    void noPositionVouchesForFilesThatWereDeletedWhileTheyWereOpen(String guarantee) {
        StateSettings settings = new StateSettings(
                Rig.AMPLE, 1, 0, -1, null, Map.of(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee));
        try (Rig rig = new Rig(directory, settings)) {
            rig.state.register(new UsersStore(true), null, null);
            log(rig, "a", "v");
            rig.commit();
            FileTrees.delete(directory);
            log(rig, "b", "v");
            rig.commit();

            rig.reopen();
            rig.state.register(new UsersStore(true), null, null);
            assertThat(rig.state.positions()).isEmpty();
        }
    }

    @Test
    void aTaskWithAStoreOfTheUsersOwnMustWaitForItsCommits() {
        try (Rig rig = new Rig(directory, Rig.AMPLE)) {
            rig.state.openKeyValue(unlogged("built-in"));
            assertThat(rig.state.isWritableDuringCommit()).isTrue();
            rig.state.enclose(new UsersStore(false));
            assertThat(rig.state.isWritableDuringCommit()).isFalse();

            rig.reopen();
            rig.state.register(new UsersStore(false), null, null);
            log(rig, "k", "v");
            assertThat(rig.state.isWritableDuringCommit()).isFalse();
            assertThat(rig.state.unsealedLogBytes())
                    .isEqualTo(34)
                    .isEqualTo(rig.seal().bytes());
        }
    }

    @Test
    void aStoreThatManagesItsOffsetsIsRestoredFromThem() {
        StateStore behind = new UsersStore(true) {
            @Override
            @SuppressWarnings("deprecation")
            public boolean managesOffsets() {
                return true;
            }

            @Override
            public Long committedOffset(TopicPartition partition) {
                return 0L;
            }
        };
        try (Rig rig = new Rig(directory, Rig.AMPLE)) {
            rig.state.register(behind, null, null);
            log(rig, "a", "v");
            log(rig, "b", "v");
            rig.commit();
            rig.reopen();
            List<String> restored = new ArrayList<>();
            rig.state.register(behind, (key, value) -> restored.add(text(key)), null);
            rig.restore();

            assertThat(restored).containsExactly("b");
        }
    }

    @Test
    void rowsBehindARegisteredStoreAreKeptAndRebuiltWithIt() {
        StoreSpec spec = unlogged(Rig.STORE + TaskState.REGISTERED_ROWS_SUFFIX);
        try (Rig rig = new Rig(directory, Rig.AMPLE)) {
            rig.state.openKeyValue(spec).put(bytes("k"), bytes("v"), 0, NO_HEADERS);
            rig.state.register(new UsersStore(true), null, null);
            rig.commit();
            rig.reopen();
            assertThat(rig.state.openKeyValue(spec).get(bytes("k"))).isNotNull();

            rig.state.register(new UsersStore(true), null, null);
            rig.state.wipe(Set.of(Rig.CHANGELOG));
            rig.open();
            assertThat(rig.state.openKeyValue(spec).get(bytes("k"))).isNull();
        }
    }

    @Test
    void whatAStoreWritesToItsRowsAsItCommitsIsCoveredByItsPosition() {
        StoreSpec spec = unlogged(Rig.STORE + TaskState.REGISTERED_ROWS_SUFFIX);
        try (Rig rig = new Rig(directory, Rig.AMPLE)) {
            KeyValueRows rows = rig.state.openKeyValue(spec);
            rig.state.register(new UsersStore(true), null, () -> rows.put(bytes("k"), bytes("v"), 0, NO_HEADERS));
            log(rig, "k", "v");
            rig.commit();
            rig.reopen();

            assertThat(Rig.valueOf(rig.state.openKeyValue(spec).get(bytes("k"))))
                    .isEqualTo("v");
        }
    }

    @Test
    void anUnloggedStoreIsNotTakenForTheRowsOfAnotherWithALikeName() {
        StoreSpec spec = unlogged(Rig.STORE + ".bytes");
        try (Rig rig = new Rig(directory, Rig.AMPLE)) {
            rig.state.openKeyValue(spec).put(bytes("k"), bytes("v"), 0, NO_HEADERS);
            rig.commit();
            rig.reopen();

            assertThat(Rig.valueOf(rig.state.openKeyValue(spec).get(bytes("k"))))
                    .isEqualTo("v");
        }
    }

    @Test
    void aRowThatAnotherThreadReadsThroughTheOwnersViewNeverChanges() {
        try (Rig rig = new Rig(directory, Rig.AMPLE)) {
            StoreShape lru = new StoreShape(StoreKind.KEY_VALUE, false, 0, 0, 0, false, 10);
            for (StoreSpec spec : List.of(unlogged("plain"), Rig.spec(lru))) {
                KeyValueRows rows = rig.state.openKeyValue(spec);
                rows.put(bytes("k"), bytes("first"), 0, NO_HEADERS);
                Row read = CompletableFuture.supplyAsync(() -> rows.get(bytes("k")), task -> new Thread(task).start())
                        .join();
                rows.put(bytes("k"), bytes("2nd"), 0, NO_HEADERS);

                assertThat(Rig.valueOf(read)).isEqualTo("first");
            }
        }
    }

    private static StoreSpec unlogged(String name) {
        return new StoreSpec(name, StoreShape.keyValue(true), DslStoreFormat.PLAIN, false, false);
    }

    private static void log(Rig rig, String key, String value) {
        rig.state.log(Rig.STORE, bytes(key), bytes(value), 0, NO_HEADERS);
    }
}
