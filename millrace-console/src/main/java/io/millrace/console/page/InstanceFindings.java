package io.millrace.console.page;

import io.millrace.console.page.Finding.Kind;
import io.millrace.console.page.Finding.Level;
import io.millrace.spi.Failure;
import io.millrace.spi.Status;
import io.millrace.spi.TaskStatus.Role;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.streams.KafkaStreams.State;
import org.jspecify.annotations.Nullable;

/** What keeps whole instances from processing. */
final class InstanceFindings {
    private static final long RECENT_FAILURE_MS = 60_000;
    private static final long STUCK_MS = 10_000;

    /** One record in one node is stuck sooner than a thread that has only not polled. */
    private static final long STUCK_CALL_MS = 5_000;

    private final Group group;
    private final List<Finding> findings = new ArrayList<>();

    private InstanceFindings(Group group) {
        this.group = group;
    }

    static List<Finding> of(Group group) {
        return new InstanceFindings(group).find();
    }

    private List<Finding> find() {
        group.statuses().flatMap(status -> error(status).stream()).findFirst().ifPresent(findings::add);
        add(
                status -> isLive(status) && !status.reachable(),
                Kind.BROKER_UNREACHABLE,
                Level.FAULT,
                "No broker answers",
                "Kafka cannot be reached from %s. Check that the brokers are running, and bootstrap.servers and the security settings.");
        add(
                status -> status.state() == State.CREATED,
                Kind.STOPPED,
                Level.WARNING,
                "Not started",
                "start() has not been called on %s.");
        add(
                status -> status.state() == State.PENDING_SHUTDOWN || status.state() == State.NOT_RUNNING,
                Kind.STOPPED,
                Level.WARNING,
                "Closing",
                "close() has been called on %s.");
        add(
                status -> isLive(status) && status.paused(),
                Kind.PAUSED,
                Level.WARNING,
                "Paused",
                "pause() has been called on %s. Processing goes on after resume().");
        group.reports()
                .filter(report -> isConnected(report.status()))
                .flatMap(report -> stuck(report).stream())
                .findFirst()
                .ifPresent(findings::add);
        add(
                status -> isConnected(status) && status.loadingGlobals(),
                Kind.RESTORING,
                Level.WARNING,
                "Loading global stores",
                "No task starts on %s until its global stores have caught up.");
        restoring().ifPresent(findings::add);
        add(
                status -> isConnected(status)
                        && status.state() == State.REBALANCING
                        && !status.loadingGlobals()
                        && status.tasks().stream().noneMatch(task -> task.role() == Role.RESTORING),
                Kind.REBALANCING,
                Level.WARNING,
                "Rebalancing",
                "The group is sharing out its tasks, and %s has yet to hear the result. If this lasts, an instance that died is awaited for session.timeout.ms.");
        silentInstances().ifPresent(findings::add);
        refusingInstances();
        return findings;
    }

    private static boolean isLive(Status status) {
        return status.state().isRunningOrRebalancing();
    }

    /** Without a broker, threads stall and tasks wait as a matter of course. */
    private static boolean isConnected(Status status) {
        return isLive(status) && status.reachable();
    }

    private void add(Predicate<Status> test, Kind kind, Level level, String headline, String detail) {
        List<Status> affected = group.statuses().filter(test).toList();
        if (!affected.isEmpty()) {
            findings.add(new Finding(kind, level, headline, detail.replace("%s", who(affected))));
        }
    }

    private String who(List<Status> affected) {
        if (group.instances.size() == 1) {
            return "this instance";
        }
        return Words.names(group.instances.stream()
                .filter(instance -> instance.report() != null
                        && affected.contains(instance.report().status()))
                .map(Group.Instance::address));
    }

    private Optional<Finding> error(Status status) {
        Failure failure = status.failure();
        String where = who(List.of(status));
        if (status.state() == State.ERROR || status.state() == State.PENDING_ERROR) {
            String detail = failure == null
                    ? "Another instance failed, and its handler chose SHUTDOWN_APPLICATION. Its log has the cause."
                    : describe(failure);
            return Optional.of(new Finding(
                    Kind.ERROR, Level.FAULT, "An error has stopped " + where, detail, failedNodes(failure)));
        }
        if (failure == null || status.atMs() - failure.atMs() > RECENT_FAILURE_MS) {
            return Optional.empty();
        }
        return Optional.of(new Finding(
                Kind.ERROR,
                Level.FAULT,
                "A thread of %s failed %s ago".formatted(where, Words.duration(status.atMs() - failure.atMs())),
                describe(failure),
                failedNodes(failure)));
    }

    /** Millrace's messages name a node after a word for its kind. The longest name is taken, as one may begin another. */
    private List<String> failedNodes(@Nullable Failure failure) {
        return group.topology.stream()
                .map(GraphNode::name)
                .filter(name -> failure != null
                        && Pattern.compile("(?i:processor|source|sink|node)[= ]'?" + Pattern.quote(name) + "($|[ ,.'])")
                                .matcher(failure.message())
                                .find())
                .max(Comparator.comparingInt(String::length))
                .stream()
                .toList();
    }

    private static String describe(Failure failure) {
        String words = failure.message().isEmpty() || failure.message().endsWith(".")
                ? failure.message()
                : failure.message() + ".";
        return "%s The cause is %s, and the log has the rest."
                .formatted(words, failure.cause())
                .strip();
    }

    private Optional<Finding> stuck(Report report) {
        for (Status.ThreadStatus thread : report.status().threads()) {
            Profile.Call call = report.profile().calls().stream()
                    .filter(each -> each.thread().endsWith("-" + thread.name()))
                    .findFirst()
                    .orElse(null);
            String who = "%s of %s".formatted(thread.name(), who(List.of(report.status())));
            if (call != null && (call.ms() >= STUCK_CALL_MS || thread.silentMs() >= STUCK_MS)) {
                return Optional.of(new Finding(
                        Kind.THREAD_STUCK,
                        Level.FAULT,
                        "A thread has been stuck in %s for %s"
                                .formatted(call.node(), Words.duration(Math.max(call.ms(), thread.silentMs()))),
                        "%s has not returned from %s. Its other tasks wait too."
                                .formatted(who, call.where().isEmpty() ? "that node" : "your code at " + call.where()),
                        List.of(call.node())));
            }
            if (thread.silentMs() >= STUCK_MS) {
                return Optional.of(
                        new Finding(
                                Kind.THREAD_STUCK,
                                Level.FAULT,
                                "A thread has been stuck for " + Words.duration(thread.silentMs()),
                                who
                                        + " is in no node. It may wait for a Kafka client, a listener or a disk. A thread dump shows which."));
            }
        }
        return Optional.empty();
    }

    private void refusingInstances() {
        group.instances.stream()
                .filter(instance -> instance.refusal() != null)
                .findFirst()
                .ifPresent(instance -> findings.add(new Finding(
                        Kind.INSTANCE_SILENT,
                        Level.WARNING,
                        "No figures from " + instance.address(),
                        instance.refusal() + " The figures here leave its tasks out.")));
    }

    private Optional<Finding> restoring() {
        List<Report.Restore> restores = group.reports()
                .filter(report -> isConnected(report.status()))
                .flatMap(report -> report.restores().stream())
                .toList();
        if (restores.isEmpty()) {
            return Optional.empty();
        }
        String tasks = Words.count(restores.size(), "task");
        long remaining = restores.stream()
                .mapToLong(restore -> Objects.requireNonNullElse(restore.remaining(), 0L))
                .sum();
        if (remaining == 0) {
            return Optional.of(
                    new Finding(
                            Kind.RESTORING,
                            Level.WARNING,
                            "Starting " + tasks,
                            "If this lasts, an earlier owner has left a transaction open, which ends at its transaction.timeout.ms."));
        }
        String left = restores.stream()
                .map(Report.Restore::leftMs)
                .filter(Objects::nonNull)
                .max(Long::compare)
                .map(ms -> ", about %s left".formatted(Words.duration(ms)))
                .orElse("");
        return Optional.of(new Finding(
                Kind.RESTORING,
                Level.WARNING,
                "Restoring " + tasks + left,
                "A task starts once its stores have caught up with their changelogs: %s to go."
                        .formatted(Words.count(remaining, "record"))));
    }

    private Optional<Finding> silentInstances() {
        String silent = Words.names(group.instances.stream()
                .filter(instance -> instance.report() == null && instance.refusal() == null)
                .map(Group.Instance::address));
        return silent.isEmpty()
                ? Optional.empty()
                : Optional.of(new Finding(
                        Kind.INSTANCE_SILENT,
                        Level.WARNING,
                        "No answer from " + silent,
                        "The figures here leave its tasks out. If it has died, they move after session.timeout.ms."));
    }
}
