package io.millrace.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileTreesTest {
    @TempDir
    Path tree;

    @Test
    void aTreeCanBeListedWhileItsFilesComeAndGo() throws Exception {
        Path lasting = Files.createFile(tree.resolve("lasting"));
        FutureTask<Path> compactions = new FutureTask<>(this::churn);
        Executors.defaultThreadFactory().newThread(compactions).start();
        do {
            assertThat(FileTrees.list(tree)).contains(lasting).endsWith(tree);
        } while (!compactions.isDone());
        assertThat(FileTrees.list(compactions.get())).containsExactly(lasting, tree);
    }

    private Path churn() throws IOException {
        for (int round = 0; round < 2_000; round++) {
            Path directory = Files.createDirectory(tree.resolve("passing"));
            Files.delete(Files.createFile(directory.resolve("table")));
            Files.delete(directory);
        }
        return tree;
    }
}
