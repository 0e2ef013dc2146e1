package io.millrace.state.rocksdb;

import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpareCursorTest {
    private final Random random = new Random(1);

    @TempDir
    Path root;

    private Database database;

    @BeforeEach
    void open() {
        database = new Database(root.resolve("store"), "store", new DatabaseSettings(16 << 20, null, Map.of()), true);
    }

    @AfterEach
    void close() {
        database.close(false);
    }

    private String key(int number) {
        return "%04d".formatted(number) + "-".repeat(random.nextInt(50) == 0 ? random.nextInt(600) : 0);
    }

    @Test
    void oneScanAfterAnotherKeepsToItsOwnBounds() {
        NavigableSet<String> model = new TreeSet<>();
        for (int round = 0; round < 12; round++) {
            int gone = random.nextInt(3_000);
            database.write(0, batch -> {
                for (int i = 0; i < 500; i++) {
                    String key = key(random.nextInt(3_000));
                    batch.put(bytes(key), new byte[300]);
                    model.add(key);
                }
                String from = key(gone);
                String end = key(gone + 100);
                batch.deleteRange(bytes(from), bytes(end));
                model.subSet(from, end).clear();
            });
            if (round % 3 != 0) {
                database.flush();
            }
            int first = 0;
            for (int scan = 0; scan < 500; scan++) {
                // Half of them begin in the block in which the one before has ended.
                first = random.nextBoolean() ? random.nextInt(3_000) : first + random.nextInt(10);
                String from = key(first);
                String end = random.nextInt(20) == 0 ? null : key(first + 1 + random.nextInt(60));
                assertScan(end == null ? model.tailSet(from, true) : model.subSet(from, true, end, false), from, end);
            }
        }
    }

    private void assertScan(NavigableSet<String> range, String from, String end) {
        boolean forward = random.nextBoolean();
        int limit = 1 + random.nextInt(60);
        List<String> found = new ArrayList<>();
        database.scan(
                null,
                bytes(from),
                bytes(end),
                forward,
                cursor -> found.add(text(cursor.key())) && found.size() < limit);
        assertThat(found)
                .isEqualTo((forward ? range : range.descendingSet())
                        .stream().limit(limit).toList());
    }

    @Test
    void aWriteDuringAScanShowsInTheNext() {
        database.write(0, batch -> batch.put(bytes("a"), bytes("")));
        database.scan(null, bytes(""), null, true, cursor -> {
            database.write(0, batch -> batch.put(bytes("b"), bytes("")));
            return true;
        });

        List<String> found = new ArrayList<>();
        database.scan(null, bytes(""), null, true, cursor -> found.add(text(cursor.key())));
        assertThat(found).containsExactly("a", "b");
    }
}
