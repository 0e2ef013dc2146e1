package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.drain;
import static io.millrace.state.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.KeyValueRows;
import io.millrace.state.RowIterator;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One step changes several times as much as the heap budget holds. */
class OverflowTest {
    private static final TopicPartition INPUT = new TopicPartition("in", 3);
    private static final long BUDGET_BYTES = 2L << 20;
    private static final int ROWS = 8_000;
    private static final int VALUE_BYTES = 1_000;
    private static final StoreSpec LOGGED = Rig.spec(StoreShape.keyValue(true));
    private static final StoreSpec UNLOGGED =
            new StoreSpec("unlogged", StoreShape.keyValue(true), DslStoreFormat.PLAIN, false, false);

    @TempDir
    Path root;

    private Rig rig;
    private long othersBytes;

    @BeforeEach
    void start() {
        othersBytes = TaskMemory.totalBytes();
        rig = new Rig(root.resolve("task"), BUDGET_BYTES);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void aSweepStaysWithinTheBudgetAndSeesNoneOfItsOwnWrites() {
        KeyValueRows store = rig.state.openKeyValue(LOGGED);
        fill(store, 'a', 0);
        rig.commit();

        int seen = 0;
        try (RowIterator rows = store.range(null, null, true)) {
            for (; rows.hasNext(); seen++) {
                byte[] key = rows.next().key();
                store.put(key, null, 0, NO_HEADERS);
                put(store, "moved" + text(key), 'b');
            }
        }

        assertThat(seen).isEqualTo(ROWS);
        assertThat(letters(store.shared(IsolationLevel.READ_COMMITTED))).isEqualTo(Map.of('a', (long) ROWS));
        assertThat(rig.state.needsCommit()).isTrue();
        assertThat(rig.commit()).hasSize(2 * ROWS);
        assertThat(rig.state.needsCommit()).isFalse();
        assertThat(letters(store.shared(IsolationLevel.READ_COMMITTED))).isEqualTo(Map.of('b', (long) ROWS));
    }

    @ParameterizedTest
    @CsvSource({"false, a", "true, c"})
    void aStepThatWasNeverConfirmedIsUndoneAndTheChangelogDecides(boolean committed, char letter) {
        KeyValueRows store = rig.state.openKeyValue(LOGGED);
        fill(store, 'a', 0);
        rig.commit();
        fill(store, 'b', 0);
        fill(store, 'c', 0);
        StateChanges seal = rig.seal();
        if (committed) {
            rig.append(seal);
        }
        rig.reopen();
        store = rig.state.openKeyValue(LOGGED);

        assertThat(rig.restore()).isEqualTo(committed ? 2 * ROWS : 0);
        assertThat(letters(store)).isEqualTo(Map.of(letter, (long) ROWS));
    }

    @ParameterizedTest
    @CsvSource({"true, 10, 0, 0", "true, 20, 1, 0", "true, 30, 1, 8000", "false, 20, 1, 0", "false, 99, 1, 0"})
    void withoutAChangelogTheCommittedInputDecides(boolean prepared, long offset, long early, long changed) {
        KeyValueRows store = rig.state.openKeyValue(UNLOGGED);
        fill(store, 'a', 0);
        rig.confirm(prepareAt(10));
        put(store, "early", 'e');
        StateChanges inFlight = prepareAt(20);
        fill(store, 'b', ROWS / 2);
        rig.confirm(inFlight);
        if (prepared) {
            prepareAt(30);
        }

        for (int restart = 0; restart < 2; restart++) {
            rig.reopen();
            store = rig.state.openKeyValue(UNLOGGED);
            rig.state.resumeAt(Map.of(INPUT, offset));

            Map<Character, Long> letters = letters(store);
            assertThat(letters.getOrDefault('e', 0L)).isEqualTo(early);
            assertThat(letters.getOrDefault('b', 0L)).isEqualTo(changed);
            assertThat(letters.get('a')).isEqualTo(ROWS - changed / 2);
        }
    }

    @Test
    void anInMemoryStoreLetsGoOfTheRowsThatItReplaces() {
        KeyValueRows store = rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(false)));
        KeyValueRows committed = store.shared(IsolationLevel.READ_COMMITTED);
        fill(store, 'a', 0);

        assertThatThrownBy(() -> letters(committed)).isInstanceOf(InvalidStateStoreException.class);
        assertThat(rig.commit()).hasSize(ROWS);

        // Now that it has such a reader, it keeps them.
        for (int i = 0; i < ROWS; i++) {
            store.put(bytes("%05d".formatted(i)), null, 0, NO_HEADERS);
        }
        assertThat(letters(committed)).isEqualTo(Map.of('a', (long) ROWS));
    }

    private StateChanges prepareAt(long nextOffset) {
        StateChanges seal = rig.state.seal(Map.of(INPUT, nextOffset));
        seal.prepare();
        return seal;
    }

    private void fill(KeyValueRows store, char letter, int first) {
        for (int i = first; i < first + ROWS; i++) {
            put(store, "%05d".formatted(i), letter);
        }
    }

    private void put(KeyValueRows store, String key, char letter) {
        store.put(bytes(key), bytes(String.valueOf(letter).repeat(VALUE_BYTES)), 0, NO_HEADERS);
        assertThat(TaskMemory.totalBytes() - othersBytes).isLessThan(BUDGET_BYTES + BUDGET_BYTES / 8);
    }

    private static Map<Character, Long> letters(KeyValueRows store) {
        return drain(store.range(null, null, true), row -> (char) Objects.requireNonNull(row.value())[0]).stream()
                .collect(Collectors.groupingBy(letter -> letter, Collectors.counting()));
    }
}
