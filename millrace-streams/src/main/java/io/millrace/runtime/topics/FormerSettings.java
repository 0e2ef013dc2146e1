package io.millrace.runtime.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Fetched;
import io.millrace.kafka.Futures;
import io.millrace.kafka.LogReader;
import io.millrace.kafka.Writer;
import io.millrace.plan.InternalTopic;
import io.millrace.plan.Plan;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * What an operator had set on a changelog before it was raised, in a compacted topic that is created when there is first
 * something to note. Its calls wait for the cluster.
 */
final class FormerSettings {
    private static final Pattern FORMAT = Pattern.compile("1 (\\d{1,18}) (own|inherited)");
    private static final long POLL_MS = 50;
    private static final long READ_TIMEOUT_MS = 30_000;

    /** A value, and whether the topic had it from the brokers' defaults. */
    record Former(long valueMs, boolean inherited) {}

    private final Plan plan;
    private final Clients clients;
    private final ClusterAdmin admin;
    private final LongSupplier clock;
    private final TopicPartition partition;

    FormerSettings(Plan plan, Clients clients, ClusterAdmin admin, LongSupplier clock) {
        this.plan = plan;
        this.clients = clients;
        this.admin = admin;
        this.clock = clock;
        this.partition = new TopicPartition(plan.topicPrefix() + Plan.RETENTION_TOPIC_SUFFIX, 0);
    }

    String topic() {
        return partition.topic();
    }

    void note(String changelog, Former former) {
        if (!exists()) {
            Map<String, String> config = new HashMap<>(plan.repartitionConfig());
            config.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
            config.remove(TopicConfig.RETENTION_MS_CONFIG);
            Futures.await(admin.create(List.of(new InternalTopic(topic(), 1, config))));
            Visibility.await(this::exists);
        } else if (read(changelog).equals(Optional.of(former))) {
            return;
        }
        String value = "1 " + former.valueMs() + (former.inherited() ? " inherited" : " own");
        try (Writer writer = clients.upkeepWriter()) {
            writer.sendSealed(new ProducerRecord<>(topic(), 0, changelog.getBytes(UTF_8), value.getBytes(UTF_8)), null);
            writer.flush();
        }
    }

    Optional<Former> read(String changelog) {
        if (!exists()) {
            return Optional.empty();
        }
        List<TopicPartition> only = List.of(partition);
        long position = Futures.await(admin.startOffsets(only)).getOrDefault(partition, 0L);
        long end = Futures.await(admin.endOffsets(only, IsolationLevel.READ_UNCOMMITTED))
                .getOrDefault(partition, 0L);
        byte[] key = changelog.getBytes(UTF_8);
        String last = "";
        try (LogReader reader = clients.upkeepReader()) {
            reader.read(partition, position);
            for (long startMs = clock.getAsLong(); position < end; ) {
                if (clock.getAsLong() - startMs > READ_TIMEOUT_MS) {
                    throw new TimeoutException("Could not read %s to the end.".formatted(partition));
                }
                for (Fetched fetched : reader.poll(POLL_MS)) {
                    for (ConsumerRecord<byte[], byte[]> record : fetched.records()) {
                        if (Arrays.equals(record.key(), key)) {
                            last = record.value() == null ? "" : new String(record.value(), UTF_8);
                        }
                    }
                    position = fetched.next().offset();
                }
            }
        }
        Matcher parts = FORMAT.matcher(last);
        return parts.matches()
                ? Optional.of(new Former(Long.parseLong(parts.group(1)), "inherited".equals(parts.group(2))))
                : Optional.empty();
    }

    private boolean exists() {
        return !Futures.await(admin.describe(List.of(topic()))).isEmpty();
    }
}
