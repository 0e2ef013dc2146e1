package io.millrace.state.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the budgets against what the garbage collector and the operating system count. */
@EnabledOnOs(OS.LINUX)
class ProcessMemoryTest {
    private static final int HEAP_MIB = 4;
    private static final int NATIVE_MIB = 16;

    /** A write is copied into a batch and from there into a memtable, before anything can be flushed. */
    private static final int WRITE_MIB = 2 * HEAP_MIB;

    private static final int HEAP_KIB_PER_STORE = 8;

    /** These are key-value stores, which have up to three column families. */
    private static final int NATIVE_KIB_PER_STORE = 384;

    private static final int FILES_PER_STORE = 15;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"1, 1", "20, 10"})
    void stateOfTenTimesTheHeapBudgetStaysWithinTheStatedBounds(int tasks, int storesPerTask) throws Exception {
        Properties growth = measure(tasks, storesPerTask);

        int stores = tasks * storesPerTask;
        assertThat(Integer.parseInt(growth.getProperty("heapKib")))
                .isBetween(HEAP_MIB * 512, HEAP_MIB * 1024 * 9 / 8 + stores * HEAP_KIB_PER_STORE);
        assertThat(Integer.parseInt(growth.getProperty("nativeKib")))
                .isBetween(1024, (NATIVE_MIB + WRITE_MIB) * 1024 + stores * NATIVE_KIB_PER_STORE);
        assertThat(Integer.parseInt(growth.getProperty("threads"))).isLessThan(8);
        assertThat(Integer.parseInt(growth.getProperty("files"))).isLessThan(20 + FILES_PER_STORE * stores);
    }

    private Properties measure(int tasks, int storesPerTask) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:MarkSweepAlwaysCompactCount=1",
                "-Xms96m",
                "-Xmx96m",
                "-XX:+AlwaysPreTouch",
                "-cp",
                System.getProperty("java.class.path"),
                MemoryProcess.class.getName()));
        Stream.of(directory, tasks, storesPerTask, 10 * HEAP_MIB, HEAP_MIB, NATIVE_MIB)
                .forEach(argument -> command.add(argument.toString()));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            Properties growth = new Properties();
            growth.load(process.getInputStream());
            assertThat(process.waitFor()).isZero();
            return growth;
        } finally {
            process.destroyForcibly();
        }
    }
}
