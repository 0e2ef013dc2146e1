package io.millrace.kafka;

import io.millrace.config.ConfigRules;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the client settings that decide speed, where the user has not. {@code docs/internals/runtime.md} gives the reasons. */
final class ClientTuning {
    static final int USUAL_BATCH_BYTES = 16 << 10;

    /**
     * Kafka Streams bounds a poll by a fetch's compressed size and by 1,000 records, so larger ones could exhaust its heap
     * on the way back. And a record that does not shrink grows, which may take it past its topic's limit.
     */
    static final int MAX_COMPRESSED_RECORD_BYTES = 16 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(ClientTuning.class);
    private static final int SIZED_BY_THE_SYSTEM = -1;
    private static final int LARGE_BATCH_BYTES = 256 << 10;

    /** What lz4 takes for the open batch of each partition, outside {@code buffer.memory}. */
    private static final long CODEC_BYTES = 128 << 10;

    private static final int USUAL_TOPIC_LIMIT_BYTES = 1_000_000;
    private static final int USUAL_POLL_RECORDS = 1_000;

    /** Shorter polls cost throughput, and one that is bounded in bytes needs no other protection. */
    private static final int MIN_LIMITED_POLL_RECORDS = 500;

    private static final int FETCH_WAIT_MS = 400;
    private static final int RESTORE_FETCH_WAIT_MS = 100;
    private static final int MAX_IDEMPOTENT_REQUESTS = 5;
    private static final int HEARTBEAT_MS = 500;
    private static final int METADATA_AGE_MS = 5_000;
    private static final int LINGER_MS = 5;
    private static final long USUAL_BUFFER_BYTES = 32 << 20;
    /** The large batches of an instance's plain producers take this fraction of the heap, and its commit producers half that. */
    private static final int HEAP_DIVISOR = 8;

    private static final long MIN_COMMIT_BLOCK_MS = 10_000;
    private static final String READ_COMMITTED = "read_committed";

    private final StreamsConfig config;
    private final long heapPerProducer;
    private final InputBudget input;
    private final boolean ownConsumers;

    /** @param ownConsumers whether the application leaves it to Millrace to create them */
    ClientTuning(StreamsConfig config, long heapBytes, InputBudget input, boolean ownConsumers) {
        this.config = config;
        this.input = input;
        this.ownConsumers = ownConsumers;
        this.heapPerProducer =
                heapBytes / HEAP_DIVISOR / Math.max(1, config.getInt(StreamsConfig.NUM_STREAM_THREADS_CONFIG));
    }

    Map<String, Object> mainConsumer(Map<String, Object> given) {
        Map<String, Object> settings = consumer(given, StreamsConfig.MAIN_CONSUMER_PREFIX);
        long sessionMs = number(settings, ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, Integer.MAX_VALUE);
        settings.putIfAbsent(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, (int) Math.min(HEARTBEAT_MS, sessionMs / 3));
        settings.putIfAbsent(ConsumerConfig.METADATA_MAX_AGE_CONFIG, METADATA_AGE_MS);
        // Each source may have a policy of its own, so the runtime applies them.
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        return settings;
    }

    Map<String, Object> restoreConsumer(Map<String, Object> given) {
        Map<String, Object> settings = new HashMap<>(given);
        settings.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, RESTORE_FETCH_WAIT_MS);
        // What an aborted transaction wrote to a changelog was never state.
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, READ_COMMITTED);
        return consumer(settings, StreamsConfig.RESTORE_CONSUMER_PREFIX);
    }

    /** Watermarks wait for this reader, so it is not slowed by limits that were chosen for the application's records. */
    Map<String, Object> checkpointConsumer(Map<String, Object> given) {
        Map<String, Object> settings = restoreConsumer(given);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1);
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Math.min(USUAL_POLL_RECORDS, input.pollRecords()));
        return settings;
    }

    Map<String, Object> consumer(Map<String, Object> given, String prefix) {
        Map<String, Object> settings = new HashMap<>(given);
        settings.putIfAbsent(ConsumerConfig.ISOLATION_LEVEL_CONFIG, READ_COMMITTED);
        if (!isSet(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, StreamsConfig.CONSUMER_PREFIX, prefix)) {
            settings.put(
                    ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                    limitsPolls(settings)
                            ? Math.max(MIN_LIMITED_POLL_RECORDS, input.pollRecords())
                            : Math.min(USUAL_POLL_RECORDS, input.pollRecords()));
        }
        settings.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, SIZED_BY_THE_SYSTEM);
        settings.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, FETCH_WAIT_MS);
        if (!settings.containsKey(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG)
                && !settings.containsKey(ConsumerConfig.FETCH_MIN_BYTES_CONFIG)) {
            settings.putIfAbsent(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, input.fetchBytes());
        }
        return settings;
    }

    /** Whether a {@link PollLimit} can be this consumer's deserializer. Nobody else may see the records that it leaves out. */
    boolean limitsPolls(Map<String, Object> settings) {
        String name = ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG;
        return ownConsumers
                && !(ConfigDef.parseType(name, settings.get(name), ConfigDef.Type.LIST) instanceof List<?> interceptors
                        && !interceptors.isEmpty());
    }

    static long fetchBytes(Map<String, Object> settings) {
        Object given = settings.get(ConsumerConfig.FETCH_MAX_BYTES_CONFIG);
        return isPlaceholder(given)
                ? ConsumerConfig.DEFAULT_FETCH_MAX_BYTES
                : number(settings, ConsumerConfig.FETCH_MAX_BYTES_CONFIG, ConsumerConfig.DEFAULT_FETCH_MAX_BYTES);
    }

    Map<String, Object> producer(Map<String, Object> given, WriteProfile profile) {
        Map<String, Object> settings = new HashMap<>(given);
        if (!isSet(ProducerConfig.LINGER_MS_CONFIG, StreamsConfig.PRODUCER_PREFIX)) {
            settings.put(ProducerConfig.LINGER_MS_CONFIG, LINGER_MS);
        }
        settings.putIfAbsent(ProducerConfig.SEND_BUFFER_CONFIG, SIZED_BY_THE_SYSTEM);
        long wanted = number(settings, ProducerConfig.BATCH_SIZE_CONFIG, batchBytes(settings, profile));
        if (wanted > profile.maxBatchBytes() && settings.containsKey(ProducerConfig.BATCH_SIZE_CONFIG)) {
            LOG.warn(
                    "batch.size is lowered from {} to {}, the most that one of the topics accepts.",
                    wanted,
                    profile.maxBatchBytes());
        }
        settings.put(ProducerConfig.BATCH_SIZE_CONFIG, (int) Math.min(wanted, profile.maxBatchBytes()));
        return settings;
    }

    /** The user's settings may be meant for a plain producer. Those that would forbid a transaction apply to the outputs alone. */
    Map<String, Object> transactionalProducer(Map<String, Object> given, WriteProfile profile) {
        Map<String, Object> settings =
                producer(ConfigRules.isExactlyOnce(config) ? given : asSecondProducer(given), profile);
        // A commit waits for its sends, so they must end even if the brokers never come back.
        if (!isSet(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, StreamsConfig.PRODUCER_PREFIX)) {
            settings.remove(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG);
        }
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        if (number(settings, ProducerConfig.RETRIES_CONFIG, 1) == 0) {
            settings.remove(ProducerConfig.RETRIES_CONFIG);
        }
        if (number(settings, ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1) > MAX_IDEMPOTENT_REQUESTS) {
            settings.remove(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION);
        }
        return settings;
    }

    /**
     * Whether the commit producer compresses without having been told to. It must write only internal topics, whose
     * limits leave room for a batch that a broker unpacks, and whose readers bound their polls after decompression.
     */
    boolean compresses(Map<String, Object> given, WriteProfile profile) {
        return !ConfigRules.isExactlyOnce(config)
                && !given.containsKey(ProducerConfig.COMPRESSION_TYPE_CONFIG)
                && !given.containsKey(ProducerConfig.BATCH_SIZE_CONFIG)
                && profile.maxBatchBytes() >= USUAL_TOPIC_LIMIT_BYTES
                && profile.partitions() * CODEC_BYTES <= heapPerProducer / 2
                && limitsPolls(config.getMainConsumerConfigs("", "", 0))
                && limitsPolls(config.getRestoreConsumerConfigs(""))
                && ProducerConfig.class.getResource("/net/jpountz/lz4/LZ4Factory.class") != null;
    }

    /** The application's heap was sized for one producer's buffer, and its max.block.ms for sends and not for commits. */
    private Map<String, Object> asSecondProducer(Map<String, Object> given) {
        Map<String, Object> settings = new HashMap<>(given);
        long room = Math.max(
                heapPerProducer / 2,
                2
                        * Math.max(
                                number(given, ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 1 << 20),
                                number(given, ProducerConfig.BATCH_SIZE_CONFIG, 0)));
        settings.put(
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                Math.min(room, number(given, ProducerConfig.BUFFER_MEMORY_CONFIG, USUAL_BUFFER_BYTES)));
        if (number(given, ProducerConfig.MAX_BLOCK_MS_CONFIG, MIN_COMMIT_BLOCK_MS) < MIN_COMMIT_BLOCK_MS) {
            settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, MIN_COMMIT_BLOCK_MS);
        }
        return settings;
    }

    // Each partition gets room for one batch that is filling and one that is on its way.
    private long batchBytes(Map<String, Object> settings, WriteProfile profile) {
        long share =
                Math.min(heapPerProducer, number(settings, ProducerConfig.BUFFER_MEMORY_CONFIG, USUAL_BUFFER_BYTES))
                        / (2L * Math.max(1, profile.partitions()));
        long request = number(settings, ProducerConfig.MAX_REQUEST_SIZE_CONFIG, LARGE_BATCH_BYTES);
        return profile.complete()
                ? Math.max(USUAL_BATCH_BYTES, Math.min(Math.min(share, request), LARGE_BATCH_BYTES))
                : USUAL_BATCH_BYTES;
    }

    /** Producers are created only once the topics are known, but a bad value is refused at once. */
    void checkProducer() {
        Map<String, Object> settings = new HashMap<>(config.getProducerConfigs("check"));
        settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        settings.values().removeIf(ClientTuning::isPlaceholder);
        ProducerConfig.configDef().parse(settings);
    }

    /** A config provider's placeholders are filled in only by the client itself. */
    private static boolean isPlaceholder(@Nullable Object value) {
        return value instanceof String text && text.contains("${");
    }

    private boolean isSet(String name, String... prefixes) {
        Map<String, Object> given = config.originals();
        return given.containsKey(name) || Stream.of(prefixes).anyMatch(prefix -> given.containsKey(prefix + name));
    }

    private static long number(Map<String, Object> settings, String name, long fallback) {
        return ConfigDef.parseType(name, settings.get(name), ConfigDef.Type.LONG) instanceof Long value
                ? value
                : fallback;
    }
}
