package io.millrace.bench;

import java.util.Map;
import java.util.Properties;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;

/** All that a job sets on Millrace or the peer. */
final class StreamsSettings {
    private StreamsSettings() {}

    static Properties of(Job job, Map<String, String> ofWorkload) {
        var settings = new Properties();
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, job.id());
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, job.bootstrapServers());
        settings.put(
                StreamsConfig.STATE_DIR_CONFIG, job.directory().resolve("state").toString());
        settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, job.threads());
        if (job.engine() == Engine.NO_WATERMARKS) {
            settings.put("millrace.watermarks", false);
        }
        if (job.engine() == Engine.TUNED_PEER) {
            tune(job, settings);
        }
        Integer stateMegabytes = job.stateMegabytes();
        if (stateMegabytes != null) {
            limit(job.engine(), (long) stateMegabytes << 20, settings);
        }
        settings.putAll(ofWorkload);
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("millrace."))
                .forEach(name -> settings.put(name, System.getProperty(name)));
        return settings;
    }

    private static void tune(Job job, Properties settings) {
        // 512 MB of the usual heap.
        settings.put(
                StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG,
                Runtime.getRuntime().maxMemory() / 8);
        settings.putAll(LargeBatches.PRODUCER);
        settings.putAll(LargeBatches.CONSUMER);
        settings.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, LargeBatches.POLL_RECORDS);
        if (job.workload().equals("stream-join") && job.stateMegabytes() == null) {
            settings.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, InMemoryDslStoreSuppliers.class);
        }
    }

    private static void limit(Engine engine, long stateBytes, Properties settings) {
        if (engine.isMillrace()) {
            settings.put("millrace.state.heap.bytes", stateBytes / 2);
            settings.put("millrace.state.native.bytes", stateBytes / 2);
        } else {
            settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, stateBytes / 2);
            settings.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, BoundedRocksDb.class);
            settings.put(BoundedRocksDb.BYTES, stateBytes / 2);
        }
    }
}
