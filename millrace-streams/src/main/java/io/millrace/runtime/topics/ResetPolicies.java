package io.millrace.runtime.topics;

import io.millrace.config.Guarantee;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;

/** Decides where to read a partition that has no committed offset, or one that is no longer in its log. */
public final class ResetPolicies {
    private static final String BY_DURATION = "by_duration:";

    private final Plan plan;
    private final ClusterAdmin admin;
    private final AutoOffsetReset fallback;
    private final IsolationLevel isolation;

    /** Opens the protected fields. */
    private static final class Policy extends AutoOffsetReset {
        Policy(AutoOffsetReset policy) {
            super(policy);
        }

        Optional<Duration> lookBack() {
            return duration;
        }
    }

    public ResetPolicies(Plan plan, StreamsConfig config, ClusterAdmin admin) {
        Map<String, Object> consumer = config.getMainConsumerConfigs("", "", 0);
        this.plan = plan;
        this.admin = admin;
        this.fallback =
                parse(ConsumerConfig.configDef().configKeys().get(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG), consumer);
        this.isolation = Guarantee.isolationOf(consumer);
    }

    private static AutoOffsetReset parse(ConfigDef.@Nullable ConfigKey key, Map<String, Object> consumer) {
        String text =
                String.valueOf(consumer.get(Objects.requireNonNull(key).name)).trim();
        key.validator.ensureValid(key.name, text);
        return switch (text) {
            case "earliest" -> AutoOffsetReset.earliest();
            case "latest" -> AutoOffsetReset.latest();
            case "none" -> AutoOffsetReset.none();
            default -> AutoOffsetReset.byDuration(Duration.parse(text.substring(BY_DURATION.length())));
        };
    }

    /** Whether asking again later would give a later offset, so that the first answer must be committed. */
    public boolean moves(TopicPartition partition) {
        return !policyOf(partition).equals(AutoOffsetReset.earliest());
    }

    // Skipping the start of a repartition topic would lose records that the application itself has written.
    private AutoOffsetReset policyOf(TopicPartition partition) {
        return plan.isInternal(partition.topic())
                ? AutoOffsetReset.earliest()
                : plan.whole()
                        .sourceOf(partition.topic())
                        .map(NodeSpec.Source::reset)
                        .orElse(fallback);
    }

    public CompletableFuture<Map<TopicPartition, Long>> offsetsFor(Collection<TopicPartition> partitions, long nowMs) {
        List<TopicPartition> fromStart = new ArrayList<>();
        List<TopicPartition> fromEnd = new ArrayList<>();
        Map<TopicPartition, Long> timesMs = new HashMap<>();
        for (TopicPartition partition : partitions) {
            AutoOffsetReset policy = policyOf(partition);
            if (policy.equals(AutoOffsetReset.none())) {
                throw new StreamsException(
                        ("Input %s has no usable committed offset, and its reset policy is none. Commit an offset for it, or "
                                        + "choose a policy through auto.offset.reset or Consumed.withOffsetResetPolicy.")
                                .formatted(partition),
                        new NoOffsetForPartitionException(partition));
            }
            (moves(partition) ? fromEnd : fromStart).add(partition);
            new Policy(policy)
                    .lookBack()
                    .ifPresent(duration -> timesMs.put(partition, Math.max(0, nowMs - duration.toMillis())));
        }
        // The end comes first: a record that arrives in between is then found by its time.
        return admin.endOffsets(fromEnd, isolation)
                .thenCompose(ends -> admin.offsetsAt(timesMs)
                        .thenCombine(admin.startOffsets(fromStart), (timed, starts) -> {
                            Map<TopicPartition, Long> offsets = new HashMap<>(starts);
                            ends.forEach((partition, end) -> {
                                long found = timed.getOrDefault(partition, -1L);
                                offsets.put(partition, found < 0 ? end : found);
                            });
                            return offsets;
                        }));
    }
}
