package io.millrace.state.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.support.FileTrees;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Snapshot;

class DeletedFilesTest {
    @TempDir
    Path root;

    private Database open(boolean restorable) {
        return new Database(
                root.resolve("task/store.db"), "store", new DatabaseSettings(16L << 20, null, Map.of()), restorable);
    }

    private static byte[] key(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }

    private static void put(Database database, int number) {
        database.write(0, batch -> batch.put(key(number), key(number)));
    }

    private static List<Integer> rows(Database database, Snapshot at) {
        List<Integer> rows = new ArrayList<>();
        database.scan(
                at,
                key(0),
                key(Integer.MAX_VALUE),
                true,
                cursor -> rows.add(ByteBuffer.wrap(cursor.value()).getInt()));
        return rows;
    }

    private List<Integer> rowsAfterRestart(boolean restorable) {
        Database database = open(restorable);
        try {
            return rows(database, null);
        } finally {
            database.close(false);
        }
    }

    @ParameterizedTest
    @CsvSource({"true, write", "false, write", "true, flush", "false, close", "true, close", "false, look"})
    void whateverComesNextBringsAllRowsBack(boolean restorable, String next) {
        Database database = open(restorable);
        put(database, 1);
        database.close(false);
        put(database, 2);

        FileTrees.delete(root.resolve("task"));
        switch (next) {
            case "write" -> put(database, 2);
            case "flush" -> database.flush();
            case "look" -> Database.tendAllIn(root);
            default -> database.close(false);
        }

        assertThat(database.directory.resolve("CURRENT")).exists();
        assertThat(rows(database, null)).containsExactly(1, 2);
        database.close(false);
        assertThat(rowsAfterRestart(restorable)).containsExactly(1, 2);
        assertThat(root.resolve("task").toFile().list()).containsExactly("store.db");
    }

    @Test
    void aCloseNoticesThatOnlyTableFilesAreGone() {
        Database database = open(false);
        put(database, 1);
        database.close(false);
        put(database, 2);

        File[] tables = database.directory.toFile().listFiles((parent, name) -> name.endsWith(".sst"));
        assertThat(tables).isNotEmpty().allMatch(File::delete);
        database.close(false);

        assertThat(rowsAfterRestart(false)).containsExactly(1, 2);
    }

    @Test
    void aRowThatCannotBeReadIsNotTakenForAbsent() throws IOException {
        Database database = open(false);
        put(database, 1);
        database.flushAndWait();
        File[] tables = database.directory.toFile().listFiles((parent, name) -> name.endsWith(".sst"));
        try (RandomAccessFile table = new RandomAccessFile(tables[0], "rw")) {
            table.write(new byte[16]);
        }
        assertThatThrownBy(() -> database.getAll(List.of(key(1), key(2))))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContaining("cannot read its files");
        database.close(true);
    }

    @Test
    void aSnapshotOutlivesItsFiles() {
        Database database = open(true);
        put(database, 1);
        Snapshot before = database.snapshot();
        put(database, 2);

        for (int number = 3; number <= 4; number++) {
            FileTrees.delete(root.resolve("task"));
            put(database, number);
        }

        assertThat(rows(database, before)).containsExactly(1);
        assertThat(database.get(before, key(2))).isNull();
        assertThat(rows(database, null)).containsExactly(1, 2, 3, 4);
        database.release(before);
        database.close(false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deletionsInTheMiddleOfWritesAndReadsLoseNothing(boolean restorable) {
        Database database = open(restorable);
        put(database, 0);
        int written = 1;
        for (int round = 0; round < 4; round++) {
            CompletableFuture<Void> deletion = CompletableFuture.runAsync(() -> {
                delete(root.resolve("task").toFile());
                assertThat(database.get(key(0))).isNotNull();
            });
            do {
                put(database, written++);
                database.flush();
            } while (!deletion.isDone());
            deletion.join();
        }
        database.close(false);

        assertThat(rowsAfterRestart(restorable))
                .isEqualTo(IntStream.range(0, written).boxed().toList());
    }

    private static void delete(File tree) {
        File[] children = tree.listFiles();
        for (File child : children == null ? new File[0] : children) {
            delete(child);
        }
        var unused = tree.delete();
    }
}
