package io.millrace.guard;

import io.millrace.config.MillraceSettings;
import io.millrace.group.GroupAssignor;
import io.millrace.kafka.ApplicationHistory;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.plan.InternalTopic;
import io.millrace.plan.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether an instance may start, and then describes its state for the next one. Its calls wait for the cluster,
 * and one that throws a {@code RetriableException} may be repeated. For one thread.
 */
public final class Guard {
    private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

    /** For so long after a change, an instance of the version before may be one that a rolling deploy has yet to reach. */
    private static final long ROLLING_MS = Duration.ofDays(1).toMillis();

    private static final Duration VISIBILITY_PAUSE = Duration.ofMillis(25);

    private final Plan plan;
    private final String application;
    private final String topic;
    private final Set<String> accepted;
    private final ClusterAdmin admin;
    private final ApplicationHistory history;
    private Map<String, StateLocation> now = Map.of();
    private Map<String, RowReader> readers = Map.of();

    /** What is to be described. Null until the instance is admitted, and if it leaves the description as it is. */
    private @Nullable StateDescription admitted;

    private StateDescription found = StateDescription.NONE;
    private Runnable alignment = () -> {};

    public Guard(Plan plan, StreamsConfig config, ClusterAdmin admin, ApplicationHistory history) {
        this.plan = plan;
        this.application = config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
        this.topic = plan.topicPrefix() + Plan.GUARD_TOPIC_SUFFIX;
        this.accepted = new MillraceSettings(config).acceptedLosses();
        this.admin = admin;
        this.history = history;
    }

    /**
     * Compares the topology with what the application holds. It writes nothing, except to carry out an accepted loss.
     *
     * @return why the instance must wait and ask again, or empty if it may start
     * @throws StreamsException if it would orphan or misread state
     */
    public Optional<String> admit(long nowMs) {
        Set<String> topics = Futures.await(admin.topicNames());
        if (readers.isEmpty()) {
            readers = RowReader.allOf(plan);
        }
        now = StateLocations.of(plan);
        readers.forEach((name, reader) -> now.computeIfPresent(name, (same, at) -> at.readAs(reader.encodings())));
        if (now.isEmpty()
                && topics.stream().noneMatch(name -> OrphanedTopics.mayBeInternal(name, plan.topicPrefix()))) {
            return Optional.empty();
        }
        // Members are counted first: if there are none, nobody adds to what is surveyed afterwards.
        ApplicationHistory.Members members = history.members();
        if (!members.assignor().orElse(GroupAssignor.NAME).equals(GroupAssignor.NAME)) {
            return Optional.of(ApplicationHistory.FOREIGN_MEMBERS.formatted(application));
        }
        Survey survey = new Survey(plan, now, read(topics), topics, application, admin, history);
        found = survey.description;
        List<Difference> differences = new ArrayList<>(Difference.between(survey.held, now));
        boolean othersRun = members.count() > 0 && survey.described;
        // To correct a serde that has left no row takes no loss, and no right to delete a topic.
        List<Difference> serdes = SerdeChanges.find(survey, now, readers, differences, history);
        List<Difference> rowless = serdes.stream()
                .filter(change -> !survey.hasRows(change.earlier(), Objects.requireNonNull(change.usurper())))
                .toList();
        serdes.stream().filter(change -> othersRun || !rowless.contains(change)).forEach(differences::add);
        if (othersRun && isStraggler(differences, nowMs)) {
            LOG.warn("A newer version of {} has started. This instance runs the one before.", application);
            return Optional.empty();
        }

        List<Difference> losses = differences.stream()
                .filter(difference ->
                        !(rowless.contains(difference) && difference.earlier().ownsTopic())
                                && survey.hasContent(difference.earlier()))
                .toList();
        // A repartition topic has unread records for as long as instances write to it.
        refuse(losses.stream()
                .filter(loss -> !isAccepted(loss.earlier())
                        && !(othersRun && loss.earlier().isRepartition()))
                .toList());
        List<StateLocation> cleared = differences.stream()
                .filter(difference -> difference.usurper() != null)
                .filter(difference -> losses.contains(difference)
                        || !(difference.earlier().isRepartition() || survey.wasRecreated(difference.earlier())))
                .map(Difference::earlier)
                .toList();
        List<String> contested = differences.stream()
                .map(Difference::earlier)
                .filter(earlier -> cleared.contains(earlier) || (earlier.isRepartition() && !earlier.abandoned()))
                .map(StateLocation::label)
                .toList();
        if (othersRun && !contested.isEmpty()) {
            return Optional.of(("This instance waits until all others of %s have stopped, because it cannot share"
                            + " the %s with the version that they run.")
                    .formatted(application, String.join(" or the ", contested)));
        }

        losses.forEach(loss -> LOG.warn(
                "The content of the {} is given up, as {} allows.",
                loss.earlier().label(),
                MillraceSettings.ACCEPT_LOSS));
        if (losses.isEmpty() && !accepted.isEmpty()) {
            LOG.warn("{} is not needed. Remove it, or it will hide a later loss.", MillraceSettings.ACCEPT_LOSS);
        }
        cleared.forEach(earlier -> clear(earlier, survey));
        admitted = describe(survey, cleared, nowMs);
        return Optional.empty();
    }

    public boolean foundDescription() {
        return !found.locations().isEmpty();
    }

    private Optional<StateDescription> read(Set<String> topics) {
        if (!topics.contains(topic)) {
            return Optional.empty();
        }
        try {
            return history.last(topic).flatMap(bytes -> {
                Optional<StateDescription> description = StateDescription.decode(bytes);
                if (description.isEmpty()) {
                    LOG.warn("This release cannot read {}, so it checks only the names of internal topics.", topic);
                }
                return description;
            });
        } catch (AuthorizationException e) {
            warnUnguarded(e);
            return Optional.empty();
        }
    }

    /** Whether this is the version that a rolling deploy is replacing, and misreads nothing of the newer one's. */
    private boolean isStraggler(List<Difference> differences, long nowMs) {
        return found.predecessor() == StateDescription.fingerprint(now.values())
                && nowMs - found.changedAtMs() < ROLLING_MS
                && differences.stream()
                        .allMatch(difference -> difference.usurper() == null
                                || difference.earlier().abandoned());
    }

    private boolean isAccepted(StateLocation location) {
        return accepted.contains(location.name());
    }

    private void refuse(List<Difference> losses) {
        if (losses.isEmpty()) {
            return;
        }
        throw new StreamsException(("The application %s does not start, because its topology does not fit the state"
                        + " that it has. Nothing has been changed.\n%s\nNaming a store renumbers the generated names"
                        + " after it. To give the state up instead, set %s=%s")
                .formatted(
                        application,
                        losses.stream()
                                .map(loss -> "- The " + loss.earlier().label() + " " + loss.report())
                                .collect(Collectors.joining("\n")),
                        MillraceSettings.ACCEPT_LOSS,
                        losses.stream().map(loss -> loss.earlier().name()).collect(Collectors.joining(","))));
    }

    // Its successor has another id, which makes every instance drop its local copy.
    private void clear(StateLocation earlier, Survey survey) {
        StateLocation usurper = now.getOrDefault(earlier.name(), earlier);
        Optional<Uuid> doomed = survey.idOf(usurper);
        if (doomed.isEmpty()) {
            return;
        }
        try {
            history.delete(usurper.topic(), doomed.get());
        } catch (AuthorizationException e) {
            throw new StreamsException(
                    "The application may not delete %s, which the %s would misread. Delete that topic, and start again."
                            .formatted(usurper.topic(), usurper.label()),
                    e);
        }
        // The controller confirms a deletion before the brokers have heard of it.
        while (doomed.equals(idOf(usurper.topic()))) {
            LockSupport.parkNanos(VISIBILITY_PAUSE.toNanos());
        }
    }

    private Optional<Uuid> idOf(String name) {
        return Optional.ofNullable(Futures.await(admin.describe(List.of(name))).get(name))
                .map(ClusterAdmin.TopicInfo::id);
    }

    private StateDescription describe(Survey survey, List<StateLocation> cleared, long nowMs) {
        Map<String, Integer> generations = new HashMap<>();
        found.locations().forEach(location -> generations.put(location.name(), location.generation()));
        cleared.forEach(location -> generations.put(location.name(), location.generation() + 1));
        List<StateLocation> locations = new ArrayList<>();
        now.forEach((name, location) -> locations.add(location.in(Uuid.ZERO_UUID, generations.getOrDefault(name, 0))));
        survey.held.stream()
                .filter(location -> location.ownsTopic() && !now.containsKey(location.name()))
                .forEach(location -> locations.add(location.abandon()));
        boolean resumed = foundDescription() ? found.resumed() : survey.hasProgressIn(plan);
        int before = StateDescription.fingerprint(found.locations());
        return before == StateDescription.fingerprint(locations)
                ? new StateDescription(
                        locations, found.predecessor(), found.changedAtMs(), survey.foreignCommits, resumed)
                : new StateDescription(locations, before, nowMs, survey.foreignCommits, resumed);
    }

    /**
     * Describes the admitted topology, once its internal topics have been seen to, and brings local files into line.
     *
     * @param stateDirectory null unless this instance holds it, and no task has opened its files
     */
    public void record(@Nullable Path stateDirectory) {
        StateDescription next = admitted;
        if (next == null || next.locations().isEmpty()) {
            return;
        }
        Map<String, ClusterAdmin.TopicInfo> topics = Futures.await(admin.describe(next.locations().stream()
                .filter(StateLocation::ownsTopic)
                .map(StateLocation::topic)
                .toList()));
        List<StateLocation> locations = next.locations().stream()
                .map(location -> Optional.ofNullable(topics.get(location.topic()))
                        .map(info -> location.in(info.id(), location.generation()))
                        .orElse(location))
                .toList();
        Uuid epoch;
        try {
            epoch = idOf(topic).orElseGet(this::createTopic);
            if (!locations.equals(found.locations()) || !found.foreignCommits().containsAll(next.foreignCommits())) {
                history.append(
                        topic,
                        new StateDescription(
                                        locations,
                                        next.predecessor(),
                                        next.changedAtMs(),
                                        next.foreignCommits(),
                                        next.resumed())
                                .encode());
            }
        } catch (AuthorizationException | PolicyViolationException e) {
            warnUnguarded(e);
            return;
        }
        if (stateDirectory != null) {
            alignment = () -> new UnloggedStores(stateDirectory).align(epoch, next.resumed(), locations, plan);
            alignment.run();
        }
    }

    /** Writes what {@link #record} had left in the state directory again, after that has been deleted. */
    public void noteUnloggedStores() {
        alignment.run();
    }

    private Uuid createTopic() {
        Map<String, String> config = new HashMap<>(plan.repartitionConfig());
        config.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
        config.remove(TopicConfig.RETENTION_MS_CONFIG);
        Futures.await(admin.create(List.of(new InternalTopic(topic, 1, config))));
        return idOf(topic)
                .orElseThrow(() -> new UnknownTopicOrPartitionException("The brokers do not yet know " + topic));
    }

    private void warnUnguarded(RuntimeException cause) {
        LOG.warn(
                "The application cannot use {}, so a redeploy is checked only against the names of its internal topics."
                        + " Create it with one partition and cleanup.policy=compact, and let the application read and"
                        + " write it. Cause: {}",
                topic,
                cause.toString());
    }
}
