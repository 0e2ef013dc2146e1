package io.millrace.bench.flink;

import io.millrace.bench.Engine;
import io.millrace.bench.Job;
import io.millrace.bench.Usage;
import java.util.HashMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The measured JVM of Flink: runs one job to the end of its input and through its last checkpoint. */
final class FlinkApplication {
    private FlinkApplication() {}

    public static void main(String[] arguments) throws Exception {
        Job job = Job.accept(arguments);
        Configuration settings = settings(job);
        var environment = new StreamExecutionEnvironment(settings);
        Jobs.build(job.workload(), new Connectors(environment, job.bootstrapServers(), job.id()));
        var graph = environment.getStreamGraph().getJobGraph();
        // A cluster stands ready before a job comes, so its start is not timed.
        var cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(1)
                .build());
        cluster.start();

        Usage start = Usage.now();
        cluster.executeJobBlocking(graph);
        Usage usage = Usage.since(start);
        cluster.close();
        job.finish(usage);
    }

    private static Configuration settings(Job job) {
        var settings = new HashMap<String, String>();
        settings.put("parallelism.default", "1");
        settings.put("pipeline.object-reuse", "true");
        // A type that needed Kryo would be slow without a word.
        settings.put("pipeline.generic-types", "false");
        settings.put("restart-strategy.type", "none");
        settings.put("execution.checkpointing.interval", Jobs.COMMIT_EVERY_MS + " ms");
        settings.put("execution.checkpointing.mode", "AT_LEAST_ONCE");
        settings.put(
                "execution.checkpointing.dir",
                job.directory().resolve("checkpoints").toUri().toString());
        settings.put("execution.checkpointing.incremental", "true");
        settings.put("state.backend.type", job.engine() == Engine.FLINK_ROCKSDB ? "rocksdb" : "hashmap");
        settings.put("state.backend.rocksdb.timer-service.factory", "HEAP");
        settings.put("state.backend.rocksdb.use-bloom-filter", "true");
        // What Millrace gives RocksDB.
        settings.put("taskmanager.memory.managed.size", Runtime.getRuntime().maxMemory() / 8 + " b");
        settings.put("rest.bind-port", "0");
        for (String server : new String[] {"rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"}) {
            settings.put(server, "localhost");
        }
        return Configuration.fromMap(settings);
    }
}
