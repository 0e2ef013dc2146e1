package io.millrace.conformance.differential;

import io.millrace.conformance.scenario.Interpreter;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Trace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An implementation of the Kafka Streams API in a class loader of its own, and settings to run it with. */
public final class Engine {
    private static final Path SHARED_MEMORY = Path.of("/dev/shm");
    private static final Path SCRATCH =
            Files.isWritable(SHARED_MEMORY) ? SHARED_MEMORY : Path.of(System.getProperty("java.io.tmpdir"));

    private final Interpreter interpreter;
    private final Map<String, String> settings;

    private Engine(Interpreter interpreter, Map<String, String> settings) {
        this.interpreter = interpreter;
        this.settings = settings;
    }

    /** The class path holds the engine and its test driver. */
    public static Engine load(List<Path> classPath) {
        try {
            ClassLoader loader = new EngineLoader(classPath);
            loader.loadClass("org.apache.kafka.streams.TopologyTestDriver");
            Class<?> type = loader.loadClass(EngineLoader.INTERPRETER_PACKAGE + "DriverInterpreter");
            return new Engine(
                    type.asSubclass(Interpreter.class).getConstructor().newInstance(), Map.of());
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    "No engine with a TopologyTestDriver is on the class path " + classPath, e);
        }
    }

    public Engine with(Map<String, String> more) {
        Map<String, String> merged = new HashMap<>(settings);
        merged.putAll(more);
        return new Engine(interpreter, merged);
    }

    public Trace run(Scenario scenario) {
        // Kafka's configuration loads classes by name through the thread's loader.
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        thread.setContextClassLoader(interpreter.getClass().getClassLoader());
        try {
            Path directory = Files.createTempDirectory(SCRATCH, "millrace-conformance-");
            try {
                return interpreter.run(scenario, settings, directory);
            } finally {
                delete(directory);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            thread.setContextClassLoader(outer);
        }
    }

    private static void delete(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
