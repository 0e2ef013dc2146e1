package io.millrace.plan;

import io.millrace.config.ConfigRules;
import io.millrace.state.StoreLog;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.errors.LogAndFailExceptionHandler;

/**
 * A topology frozen for one application. All topics have their full names.
 *
 * @param topicPrefix what the names of internal topics start with
 * @param subtopologies those that make tasks, by id; global stores leave gaps in the ids
 * @param global the sources and updaters of all global stores; it has no nodes if there are none
 * @param whole all of {@code subtopologies} as one, which is how the test driver runs them
 * @param repartitionTopics each with the number of partitions that the user asked for, if any
 * @param repartitionConfig the settings with which those are created
 * @param copartitioned groups of sources whose topics must have equally many partitions; no source is in two
 */
public record Plan(
        String topicPrefix,
        SortedMap<Integer, Subtopology> subtopologies,
        Subtopology global,
        Subtopology whole,
        Map<String, OptionalInt> repartitionTopics,
        Map<String, String> repartitionConfig,
        List<List<NodeSpec.Source<?, ?>>> copartitioned,
        TopologyConfig config) {
    /** Named like a changelog, so that Apache's reset tool deletes it and the rights to internal topics cover it. */
    public static final String GUARD_TOPIC_SUFFIX = "millrace-guard-changelog";

    /** Named like a changelog for the same reasons. */
    public static final String CHECKPOINT_TOPIC_SUFFIX = "millrace-checkpoint-changelog";

    /** Holds what operators had set on changelogs whose retention is raised. Named like a changelog for the same reasons. */
    public static final String RETENTION_TOPIC_SUFFIX = "millrace-retention-changelog";

    public Subtopology subtopology(int id) {
        return Objects.requireNonNull(subtopologies.get(id), () -> "The topology has no sub-topology " + id);
    }

    /** Whether the application creates this topic for itself. */
    public boolean isInternal(String topic) {
        return repartitionTopics.containsKey(topic)
                || topic.equals(topicPrefix + GUARD_TOPIC_SUFFIX)
                || topic.equals(topicPrefix + RETENTION_TOPIC_SUFFIX)
                || topic.equals(checkpointTopic())
                || whole.logs().containsValue(new StoreLog(topic, true));
    }

    /** Whether its handler may go on past a record that cannot be deserialized. No handler is made to find out. */
    public boolean skipsUnreadableRecords() {
        String setting = StreamsConfig.DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG;
        Class<?> own = config.isNamedTopology() ? config.getClass(ConfigRules.nameInUse(config, setting)) : null;
        StreamsConfig application = config.applicationConfigs;
        return (own != null ? own : application.getClass(ConfigRules.nameInUse(application, setting)))
                != LogAndFailExceptionHandler.class;
    }

    public String checkpointTopic() {
        return topicPrefix + CHECKPOINT_TOPIC_SUFFIX;
    }

    /** The repartition topics and changelogs. */
    public SortedSet<String> internalTopics() {
        SortedSet<String> topics = new TreeSet<>(repartitionTopics.keySet());
        whole.logs().values().stream().filter(StoreLog::written).forEach(log -> topics.add(log.topic()));
        return topics;
    }

    /** Whether its tasks have state, or write or read a topic that the application does both with. The others need nothing but their offsets. */
    public boolean keepsCheckpoints(Subtopology subtopology) {
        return !subtopology.stores().isEmpty()
                || subtopology.sinkTopics().stream()
                        .anyMatch(topic -> whole.sourceOf(topic).isPresent())
                || whole.sinkTopics().stream()
                        .anyMatch(topic -> subtopology.sourceOf(topic).isPresent());
    }

    public boolean keepsCheckpoints() {
        return keepsCheckpoints(whole);
    }
}
