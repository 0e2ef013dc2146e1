package io.millrace.guard;

import io.millrace.checkpoint.CommitMetadata;
import io.millrace.kafka.ApplicationHistory;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an application holds in the cluster: by its description, or where that cannot be trusted, by its topics. */
final class Survey {
    private static final Logger LOG = LoggerFactory.getLogger(Survey.class);

    /** As it was found, or {@link StateDescription#NONE}. */
    final StateDescription description;

    /** Whether there is a description, and Kafka Streams has not run the application since it was written. */
    final boolean described;

    final Set<Integer> foreignCommits = new HashSet<>();

    /** Without those whose topics are gone. */
    final List<StateLocation> held = new ArrayList<>();

    private final ApplicationHistory history;
    private final Map<TopicPartition, OffsetAndMetadata> commits;
    private final Map<String, ClusterAdmin.TopicInfo> topics;

    Survey(
            Plan plan,
            Map<String, StateLocation> now,
            Optional<StateDescription> found,
            Set<String> topicNames,
            String group,
            ClusterAdmin admin,
            ApplicationHistory history) {
        this.history = history;
        this.commits = history.commitsOf(group);
        commits.forEach((partition, commit) -> {
            if (CommitMetadata.isFromKafkaStreams(commit)) {
                foreignCommits.add((partition + "@" + commit.offset()).hashCode());
            }
        });
        this.description = found.orElse(StateDescription.NONE);
        this.described = found.isPresent() && description.foreignCommits().containsAll(foreignCommits);

        List<StateLocation> candidates = new ArrayList<>(description.locations());
        if (!described) {
            doubt(candidates, now);
            Set<String> known = new HashSet<>(now.keySet());
            candidates.forEach(location -> known.add(location.name()));
            candidates.addAll(new OrphanedTopics(plan, history, topicNames, commits.keySet()).besides(known));
        }
        Set<String> names = new HashSet<>(topicNames);
        Set<String> wanted = new HashSet<>();
        candidates.forEach(location -> wanted.add(location.topic()));
        now.values().forEach(location -> wanted.add(location.topic()));
        names.retainAll(wanted);
        this.topics = Futures.await(admin.describe(names));
        candidates.stream()
                .filter(location -> !location.ownsTopic() || topics.containsKey(location.topic()))
                .forEach(held::add);
    }

    // Kafka Streams may have run any version of the application, so only what is no longer used can still be judged.
    private static void doubt(List<StateLocation> candidates, Map<String, StateLocation> now) {
        for (Difference difference : Difference.between(candidates, now)) {
            if (difference.usurper() != null) {
                LOG.warn(
                        "Kafka Streams has run this application since Millrace did, and is taken to have run this"
                                + " topology. If it has not: the {} {}",
                        difference.earlier().label(),
                        difference.report());
            }
        }
        candidates.removeIf(location -> now.containsKey(location.name()) || !location.ownsTopic());
    }

    /** Whether engines made all commits in the application's own inputs, and there are some. A reset replaces them. */
    boolean hasProgressIn(Plan plan) {
        List<OffsetAndMetadata> own = commits.entrySet().stream()
                .filter(commit -> plan.whole().sourceOf(commit.getKey().topic()).isPresent()
                        && !plan.repartitionTopics().containsKey(commit.getKey().topic()))
                .map(Map.Entry::getValue)
                .toList();
        return !own.isEmpty()
                && own.stream()
                        .noneMatch(commit ->
                                CommitMetadata.decode(commit.metadata()).equals(CommitMetadata.NONE));
    }

    Optional<Uuid> idOf(StateLocation location) {
        return Optional.ofNullable(location.ownsTopic() ? topics.get(location.topic()) : null)
                .map(ClusterAdmin.TopicInfo::id);
    }

    /** Whether its topic is newer than the description. */
    boolean wasRecreated(StateLocation location) {
        return !location.topicId().equals(Uuid.ZERO_UUID)
                && !idOf(location).orElse(location.topicId()).equals(location.topicId());
    }

    /** Whether it has state or unread records. Other instances' files cannot be seen, and are taken to have some. */
    boolean hasContent(StateLocation location) {
        if (!location.ownsTopic()) {
            return true;
        }
        Map<TopicPartition, Long> unread = new HashMap<>();
        for (TopicPartition partition : partitionsOf(location)) {
            OffsetAndMetadata commit = commits.get(partition);
            unread.put(partition, commit == null ? 0 : commit.offset());
        }
        return !unread.isEmpty() && history.hasRecordsFrom(unread);
    }

    /** The same, but without rows that were deleted, and files count only once the application has committed some input. */
    boolean hasRows(StateLocation location, StateLocation reader) {
        // To a versioned store, what came before a deletion is an earlier version.
        if (location.backing() == StateLocation.Backing.CHANGELOG
                && !reader.layout().equals(StateLocation.VERSIONED)) {
            return history.hasRows(Set.copyOf(partitionsOf(location)));
        }
        return location.ownsTopic()
                ? hasContent(location)
                : commits.values().stream().anyMatch(commit -> commit.offset() > 0);
    }

    List<TopicPartition> partitionsOf(StateLocation location) {
        ClusterAdmin.TopicInfo topic = topics.get(location.topic());
        return IntStream.range(0, topic == null ? 0 : topic.partitions())
                .mapToObj(number -> new TopicPartition(location.topic(), number))
                .toList();
    }
}
