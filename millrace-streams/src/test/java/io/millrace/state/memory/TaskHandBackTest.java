package io.millrace.state.memory;

import static io.millrace.state.memory.Rig.bytes;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.KeyValueRows;
import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.Row;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.WindowRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A task with rows that no changelog has goes back with an offset for each logged store, or not at all. */
class TaskHandBackTest {
    private static final String EXACTLY_ONCE = "exactly_once_v2";
    private static final String WRAPPED = Rig.STORE + TaskState.REGISTERED_ROWS_SUFFIX;

    @TempDir
    Path live;

    @TempDir
    Path elsewhere;

    @Test
    void aSmallLoggedStoreHasAnOffsetThatIsRenewed() throws IOException {
        try (Rig rig = rig(live, EXACTLY_ONCE)) {
            KeyValueRows logged = keyValues(rig, Rig.STORE);
            openTheRest(rig);
            for (int minutesAgo : new int[] {20, 5, 0}) {
                logged.put(bytes("k"), bytes("v"), 1, Row.NO_HEADERS);
                commit(rig, Duration.ofMinutes(minutesAgo));
            }
            assertHandedBackAt(kill(rig), 1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withoutARecentOffsetItTakesAStartAndAClose(boolean written) throws IOException {
        Path killed;
        try (Rig rig = rig(live, EXACTLY_ONCE)) {
            KeyValueRows logged = keyValues(rig, Rig.STORE);
            openTheRest(rig);
            if (written) {
                logged.put(bytes("k"), bytes("v"), 1, Row.NO_HEADERS);
            }
            commit(rig, Duration.ofDays(written ? 1 : 0));
            killed = kill(rig);
        }
        assertRefused(killed, "no recent offset");
        try (Rig rig = rig(killed, EXACTLY_ONCE)) {
            keyValues(rig, Rig.STORE);
            assertOnlyCopyIsKept(rig);
        }
        assertHandedBackAt(killed, written ? 0 : -4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void wrappedWindowsGetTheOffsetOfTheStoreAroundThem(boolean kill) throws IOException {
        Path task;
        try (Rig rig = rig(live, EXACTLY_ONCE)) {
            windows(rig, WRAPPED).put(bytes("k"), 5, bytes("v"), 5, Row.NO_HEADERS);
            writeOwnStore(rig);
            task = kill ? kill(rig) : live;
        }
        assertHandedBackAt(task, 0);
        try (Rig rig = rig(task, EXACTLY_ONCE)) {
            assertOnlyCopyIsKept(rig);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {EXACTLY_ONCE, ""})
    void filesThatMayHoldUncommittedWritesAreRefused(String guarantee) throws IOException {
        try (Rig rig = rig(live, guarantee)) {
            Files.writeString(live.resolve("own-file"), "rows");
            writeOwnStore(rig);
            assertRefused(kill(rig), "uncommitted writes");
        }
    }

    @Test
    void aTaskThatItsChangelogsRebuildWritesNothingEarly() {
        try (Rig rig = rig(live, EXACTLY_ONCE)) {
            keyValues(rig, Rig.STORE).put(bytes("k"), bytes("v"), 1, Row.NO_HEADERS);
            rig.state.allOpened();
            commit(rig, Duration.ZERO);
            assertThat(LocalFiles.databasesIn(live)).isEmpty();
        }
    }

    private static void writeOwnStore(Rig rig) {
        rig.state.register(new OwnStore(), null, null);
        openTheRest(rig);
        rig.state.log(Rig.STORE, bytes("k"), bytes("v"), 5, Row.NO_HEADERS);
        commit(rig, Duration.ZERO);
    }

    private static void openTheRest(Rig rig) {
        WindowRows unlogged = windows(rig, "unlogged");
        rig.state.allOpened();
        unlogged.put(bytes("k"), 5, bytes("only"), 5, Row.NO_HEADERS);
    }

    private static void assertOnlyCopyIsKept(Rig rig) {
        assertThat(Rig.valueOf(windows(rig, "unlogged").get(bytes("k"), 5))).isEqualTo("only");
        rig.state.allOpened();
    }

    private static void assertHandedBackAt(Path task, long offset) {
        for (int run = 0; run < 2; run++) {
            TaskHandBack.run(task, 3);
            assertThat(task.resolve(".checkpoint")).hasContent("0\n1\napp-store-changelog 3 " + offset + "\n");
        }
    }

    private static void assertRefused(Path task, String cause) {
        assertThatThrownBy(() -> TaskHandBack.run(task, 3))
                .hasMessageContainingAll(cause, "Start the application on Millrace and close it");
        assertThat(task.resolve(".checkpoint")).doesNotExist();
        assertThat(LocalFiles.databaseOf(task, "unlogged")).exists();
    }

    private static void commit(Rig rig, Duration ago) {
        rig.append(rig.seal());
        long atMs = System.currentTimeMillis() - ago.toMillis();
        rig.state.confirm(Map.of(Rig.CHANGELOG, new LogPosition(rig.changelog.size(), LogPosition.ANY_TOPIC, atMs)));
    }

    private Path kill(Rig rig) throws IOException {
        return rig.copyFilesTo(elsewhere.resolve("task"));
    }

    private static Rig rig(Path task, String guarantee) {
        Map<String, Object> settings = guarantee.isEmpty() ? Map.of() : Map.of("processing.guarantee", guarantee);
        return new Rig(task, new StateSettings(Rig.AMPLE, 16L << 20, 0, StateSettings.NO_LIMIT, null, settings));
    }

    private static KeyValueRows keyValues(Rig rig, String store) {
        return rig.state.openKeyValue(new StoreSpec(store, StoreShape.keyValue(true), PLAIN, false, true));
    }

    private static WindowRows windows(Rig rig, String store) {
        return rig.state.openWindow(
                new StoreSpec(store, Rig.timed(StoreKind.WINDOW, true, 1_000, 100, false), PLAIN, false, true));
    }

    private static final class OwnStore implements StateStore {
        @Override
        public String name() {
            return Rig.STORE;
        }

        @Override
        public void init(StateStoreContext context, StateStore root) {}

        @Override
        public void close() {}

        @Override
        public boolean persistent() {
            return true;
        }

        @Override
        public boolean isOpen() {
            return true;
        }
    }
}
