package io.millrace.conformance.broker;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.millrace.conformance.broker.heap.Load;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.streams.KafkaStreams;

/** The application of {@link SmallHeapTest}. It prints each new peak of its live heap in bytes, and exits if it fails. */
public final class SmallHeapProcess {
    static final String SEED = "load.seed";
    static final String SCALE = "load.scale";
    static final String BOUND_BYTES = "load.bound.bytes";

    /** The file for a dump of the heap, if that exceeds the bound. */
    static final String DUMP = "load.dump";

    private static final long MIN_PAUSE_NANOS = 100_000_000;

    /** The application runs this many times as long as a collection has taken. */
    private static final int PAUSE_FACTOR = 4;

    /** Looked up ahead, so that a dump follows its peak closely. */
    private static final HotSpotDiagnosticMXBean VM =
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);

    private SmallHeapProcess() {}

    public static void main(String[] arguments) throws IOException {
        Properties settings = Processes.settingsOf(arguments);
        Load load =
                Load.draw(Long.parseLong(settings.getProperty(SEED)), Integer.parseInt(settings.getProperty(SCALE)));
        KafkaStreams streams = new KafkaStreams(load.topology(arguments[0], arguments[1]), settings);
        streams.setUncaughtExceptionHandler(failure -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
            throw new AssertionError(failure);
        });
        long boundBytes = Long.parseLong(settings.getProperty(BOUND_BYTES));
        new Thread(() -> watchHeap(boundBytes, Path.of(settings.getProperty(DUMP))), "heap-watch").start();
        streams.start();
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    private static void watchHeap(long boundBytes, Path dump) {
        long peakBytes = 0;
        while (true) {
            long startNanos = System.nanoTime();
            System.gc();
            long liveBytes = ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getType() == MemoryType.HEAP)
                    .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                    .sum();
            if (liveBytes > peakBytes) {
                System.out.println(liveBytes);
                if (liveBytes > boundBytes) {
                    dumpHeap(dump);
                }
                peakBytes = liveBytes;
            }
            LockSupport.parkNanos(Math.max(MIN_PAUSE_NANOS, PAUSE_FACTOR * (System.nanoTime() - startNanos)));
        }
    }

    private static void dumpHeap(Path file) {
        try {
            Files.deleteIfExists(file);
            VM.dumpHeap(file.toString(), true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
