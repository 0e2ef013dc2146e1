package io.millrace.bench.doors;

import io.millrace.bench.BenchException;
import io.millrace.bench.Engine;
import io.millrace.bench.Usage;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Windowed;

/** A measured JVM, which takes one engine through one door and leaves its timings in a file. */
final class Visit {
    static final String TIMINGS = "timings.tsv";
    /** Short, since the peer shows some results only after a commit. */
    static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);

    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    final Engine engine;
    final Size size;
    final String applicationId;
    final String bootstrapServers;
    private final Path directory;
    private final long repeatNanos;
    private final List<Timing> timings = new ArrayList<>();

    /** A reading of the clocks of the whole process. */
    record Moment(long wallNanos, long cpuNanos) {
        static Moment now() {
            long cpuNanos = Usage.cpuNanosOf(ProcessHandle.current());
            return new Moment(System.nanoTime(), cpuNanos);
        }
    }

    private Visit(Door door, Size size, Engine engine, String bootstrapServers, Path directory, long repeatMs) {
        this.engine = engine;
        this.size = size;
        this.applicationId = door + "-" + ProcessHandle.current().pid();
        this.bootstrapServers = bootstrapServers;
        this.directory = directory;
        this.repeatNanos = TimeUnit.MILLISECONDS.toNanos(repeatMs);
    }

    public static void main(String[] arguments) throws IOException {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        ProcessHandle.current().parent().ifPresent(parent -> {
            var unused = parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1));
        });
        Door door = Door.valueOf(arguments[0]);
        var visit = new Visit(
                door,
                Size.valueOf(arguments[1]),
                Engine.valueOf(arguments[2]),
                arguments[3],
                Path.of(arguments[4]),
                Long.parseLong(arguments[5]));
        door.measure(visit);
        Files.write(
                visit.directory.resolve(TIMINGS),
                visit.timings.stream().map(Timing::line).toList());
    }

    Properties settings() {
        var settings = new Properties();
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId);
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, directory.resolve("state").toString());
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, COMMIT_INTERVAL.toMillis());
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        return settings;
    }

    /** Records work that has just ended. */
    void record(String operation, long count, Moment start, long answers) {
        Moment end = Moment.now();
        timings.add(
                new Timing(operation, count, end.wallNanos - start.wallNanos, end.cpuNanos - start.cpuNanos, answers));
    }

    /** Times work that returns the fingerprint of its answers. */
    void once(String operation, long count, LongSupplier work) {
        Moment start = Moment.now();
        record(operation, count, start, work.getAsLong());
    }

    /**
     * Repeats an operation to warm it up, and as long again to time it. Only the calling thread's CPU time counts.
     *
     * @param checked how many of the first answers are compared, which is also how many are asked for between two looks at
     *     the clock
     */
    void repeat(String operation, int checked, ToLongFunction<SplittableRandom> answer) {
        var random = new SplittableRandom(1);
        long startNanos = System.nanoTime();
        long answers = batch(checked, answer, random);
        while (System.nanoTime() - startNanos < repeatNanos) {
            batch(checked, answer, random);
        }
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long startCpuNanos = threads.getCurrentThreadCpuTime();
        startNanos = System.nanoTime();
        long count = 0;
        do {
            batch(checked, answer, random);
            count += checked;
        } while (System.nanoTime() - startNanos < repeatNanos);
        long wallNanos = System.nanoTime() - startNanos;
        timings.add(
                new Timing(operation, count, wallNanos, threads.getCurrentThreadCpuTime() - startCpuNanos, answers));
    }

    private static long batch(int count, ToLongFunction<SplittableRandom> answer, SplittableRandom random) {
        long answers = 0;
        for (int i = 0; i < count; i++) {
            answers = 31 * answers + answer.applyAsLong(random);
        }
        return answers;
    }

    /** Of one entry. Their sum is that of a set, in whatever order. */
    static long fingerprint(Object key, Object value) {
        // The engines' windows need not have the same hash codes.
        long keyHash = key instanceof Windowed<?> windowed
                ? windowed.key().hashCode()
                        + 31 * windowed.window().start()
                        + 961 * windowed.window().end()
                : key.hashCode();
        long mixed = ((keyHash << 32) + value.hashCode()) * 0x9E3779B97F4A7C15L;
        return mixed ^ (mixed >>> 29);
    }

    static void await(KafkaStreams streams, BooleanSupplier done) {
        long startNanos = System.nanoTime();
        while (!done.getAsBoolean()) {
            if (!streams.state().isRunningOrRebalancing() || System.nanoTime() - startNanos > TIMEOUT.toNanos()) {
                throw new BenchException("The application has stopped, or has not given all its results.");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }
}
