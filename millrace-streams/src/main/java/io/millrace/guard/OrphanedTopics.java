package io.millrace.guard;

import io.millrace.guard.StateLocation.Backing;
import io.millrace.kafka.ApplicationHistory;
import io.millrace.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The internal topics of an application that its topology does not use, found by their names. A name cannot always tell:
 * {@code app-v2-counts-changelog} belongs either to {@code app} or to {@code app-v2}.
 */
final class OrphanedTopics {
    private static final Logger LOG = LoggerFactory.getLogger(OrphanedTopics.class);

    private static final String CHANGELOG = "-changelog";
    private static final Pattern INTERNAL = Pattern.compile("(.+?)(-changelog|-repartition"
            + "|-subscription-(registration|response)-topic|-(REGISTRATION|RESPONSE)-[0-9]{10}-topic)");
    private static final Pattern GENERATED = Pattern.compile("(?<![^-])(KSTREAM|KTABLE|COGROUPKSTREAM)-");
    private static final Pattern TABLE = Pattern.compile("(.+)-STATE-STORE-[0-9]{10}");

    private final Plan plan;
    private final ApplicationHistory history;
    private final Set<String> topics;
    private final Set<String> read;

    /**
     * Looks among the topics of the cluster.
     *
     * @param committed the partitions in which the application's group has offsets
     */
    OrphanedTopics(Plan plan, ApplicationHistory history, Set<String> topics, Set<TopicPartition> committed) {
        this.plan = plan;
        this.history = history;
        this.topics = topics;
        this.read = committed.stream().map(TopicPartition::topic).collect(Collectors.toSet());
    }

    /** Whether a topic's name is that of an internal topic with this prefix. */
    static boolean mayBeInternal(String topic, String prefix) {
        return topic.startsWith(prefix)
                && INTERNAL.matcher(topic.substring(prefix.length())).matches();
    }

    /** Leaves out the names that are accounted for. */
    List<StateLocation> besides(Set<String> known) {
        String prefix = plan.topicPrefix();
        List<StateLocation> orphans = new ArrayList<>();
        for (String topic : topics.stream().sorted().toList()) {
            Matcher parts = INTERNAL.matcher(topic.startsWith(prefix) ? topic.substring(prefix.length()) : "");
            if (parts.matches()
                    && !isUsed(topic)
                    && !topic.endsWith(Plan.GUARD_TOPIC_SUFFIX)
                    && !topic.endsWith(Plan.RETENTION_TOPIC_SUFFIX)
                    && !topic.endsWith(Plan.CHECKPOINT_TOPIC_SUFFIX)) {
                boolean store = topic.endsWith(CHANGELOG);
                String name = store ? parts.group(1) : topic;
                if (!known.contains(name) && isOurs(topic, parts.group(1))) {
                    orphans.add(new StateLocation(
                            name,
                            store ? Backing.CHANGELOG : Backing.REPARTITION,
                            topic,
                            Uuid.ZERO_UUID,
                            StateLocation.ANY_LAYOUT,
                            false,
                            new StateLocation.Lineage(Set.of(), 0, Set.of()),
                            0,
                            false,
                            StateLocation.Encodings.UNKNOWN));
                }
            }
        }
        return orphans;
    }

    private boolean isUsed(String topic) {
        return plan.whole().sourceOf(topic).isPresent()
                || plan.global().sourceOf(topic).isPresent()
                || plan.whole().sinkTopics().contains(topic);
    }

    private boolean isOurs(String topic, String base) {
        Matcher generated = GENERATED.matcher(base);
        if (generated.find()) {
            return generated.start() == 0;
        }
        Matcher table = TABLE.matcher(base);
        if (table.matches()) {
            return read.contains(table.group(1)) || plan.whole().namedTopics().contains(table.group(1));
        }
        if (read.contains(topic) || !base.contains("-")) {
            return true;
        }
        // An application that has never committed has no state to lose.
        return !read.isEmpty() && otherOwner(topic, base).isEmpty();
    }

    /** An application that the topic's name fits too, and that has run or cannot be shown not to have. */
    private Optional<String> otherOwner(String topic, String base) {
        for (int dash = base.indexOf('-'); dash >= 0; dash = base.indexOf('-', dash + 1)) {
            String other = plan.topicPrefix() + base.substring(0, dash);
            try {
                Map<TopicPartition, ?> commits = history.commitsOf(other);
                if (!commits.isEmpty() || topics.contains(other + "-" + Plan.GUARD_TOPIC_SUFFIX)) {
                    return Optional.of(other);
                }
            } catch (AuthorizationException e) {
                LOG.warn(
                        "The topology does not use {}. That topic is taken to belong to an application called {}. If it"
                                + " is this application's, a store or repartition has been renamed or removed.",
                        topic,
                        other);
                return Optional.of(other);
            }
        }
        return Optional.empty();
    }
}
