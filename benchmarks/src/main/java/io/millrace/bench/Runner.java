package io.millrace.bench;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.loop.Loop;
import io.millrace.bench.workload.Restore;
import io.millrace.bench.workload.Workload;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.util.List;

/** Runs trials, each in a fresh JVM with a new application id and an empty state directory. */
final class Runner {
    private final Cluster cluster;
    private final Conditions conditions;
    private final String idPrefix;
    private final List<String> jvmOptions;
    private int trials;

    Runner(Cluster cluster, Conditions conditions, String idPrefix, List<String> jvmOptions) {
        this.idPrefix = idPrefix;
        this.cluster = cluster;
        this.conditions = conditions;
        this.jvmOptions = jvmOptions;
    }

    /** The workload's input must be loaded. */
    Trial run(Workload workload, Feed feed, Engine engine, int run) throws IOException, InterruptedException {
        String id = idPrefix + ++trials;
        cluster.createOutput();
        if (engine == Engine.LOOP) {
            cluster.createChangelog(Loop.changelog(id));
        } else if (workload instanceof Restore) {
            cluster.fillChangelog(Restore.changelog(id), feed.events());
        }
        Usage usage = measure(workload, feed.records(), engine, id, run);
        Tally result = workload.newTally();
        long outputRecords = cluster.readOutput(result);
        // Flink keeps its offsets in its checkpoints.
        long uncommitted = engine.isFlink() ? 0 : cluster.uncommitted(id);
        var trial = new Trial(usage, uncommitted, result.checksum(), outputRecords, cluster.internalRecords(id));
        cluster.deleteTraces(id);
        return trial;
    }

    private Usage measure(Workload workload, int records, Engine engine, String id, int run)
            throws IOException, InterruptedException {
        List<String> options = jvmOptions.stream()
                .map(option -> option.replace("{workload}", workload.name())
                        .replace("{engine}", engine.toString())
                        .replace("{run}", Integer.toString(run)))
                .toList();
        try (var directory = TemporaryDirectory.create("millrace-bench-")) {
            Job job = conditions.job(workload, records, engine, id, cluster, directory.path());
            try (var jvm = new MeasuredJvm(job, engine.mainClass(), conditions.heap(workload), options)) {
                return jvm.awaitUsage();
            }
        }
    }
}
