package io.millrace.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.bench.data.Tally;
import io.millrace.bench.workload.Workload;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs trials, each in a fresh JVM with a new application id and an empty state directory. */
final class Runner {
    static final String HEAP = "4g";

    private final Cluster cluster;
    private final List<String> jvmOptions;
    private int trials;

    Runner(Cluster cluster, List<String> jvmOptions) {
        this.cluster = cluster;
        this.jvmOptions = jvmOptions;
    }

    /** The workload's input must be loaded. */
    Trial run(Workload workload, int records, Engine engine, int run) throws IOException, InterruptedException {
        String id = "trial" + ++trials;
        cluster.createOutput();
        Timing timing;
        try (var directory = TemporaryDirectory.create("millrace-bench-")) {
            var application =
                    new Application(workload.name(), records, id, cluster.bootstrapServers(), directory.path());
            int exitCode = execute(command(application, engine, run), directory);
            if (exitCode != 0) {
                throw new BenchException("%s on %s ended with exit code %d. Its log, above, has the cause."
                        .formatted(workload.name(), engine, exitCode));
            }
            timing = new ObjectMapper().readValue(application.timingFile().toFile(), Timing.class);
        }
        Tally result = workload.newTally();
        long outputRecords = cluster.readOutput(result);
        var trial = new Trial(
                records,
                timing,
                cluster.uncommitted(id),
                result.checksum(),
                outputRecords,
                cluster.internalRecords(id));
        cluster.deleteTraces(id);
        return trial;
    }

    private List<String> command(Application application, Engine engine, int run) {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms" + HEAP,
                "-Xmx" + HEAP,
                // RocksDB unpacks its library here, and a killed JVM would leave it behind.
                "-Djava.io.tmpdir=" + application.directory()));
        if (engine == Engine.NO_WATERMARKS) {
            command.add("-Dmillrace.watermarks=false");
        }
        for (String option : jvmOptions) {
            command.add(option.replace("{workload}", application.workloadName())
                    .replace("{engine}", engine.toString())
                    .replace("{run}", Integer.toString(run)));
        }
        command.addAll(List.of("-cp", engine.classPath(), Application.class.getName()));
        command.addAll(application.arguments());
        return command;
    }

    private static int execute(List<String> command, TemporaryDirectory directory)
            throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectOutput(Redirect.INHERIT)
                .redirectError(Redirect.INHERIT)
                .start();
        var onSignal = new Thread(() -> {
            process.destroyForcibly().onExit().join();
            directory.close();
        });
        Runtime.getRuntime().addShutdownHook(onSignal);
        int exitCode = process.waitFor();
        try {
            Runtime.getRuntime().removeShutdownHook(onSignal);
        } catch (IllegalStateException shuttingDown) {
            // The hook owns the directory now, and the JVM halts when it is done.
            Thread.currentThread().join();
        }
        return exitCode;
    }
}
