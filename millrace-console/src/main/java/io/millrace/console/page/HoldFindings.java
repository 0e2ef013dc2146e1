package io.millrace.console.page;

import io.millrace.console.page.Finding.Kind;
import io.millrace.console.page.Finding.Level;
import io.millrace.node.Hold;
import io.millrace.spi.NodeHold;
import io.millrace.spi.OperatorTime;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Words what nodes report that they hold, unless records are passing through them anyway. */
final class HoldFindings {
    /** A watermark always trails by a commit or two. */
    private static final long HELD_MS = 5_000;

    private static final long SLOW_CALL_MS = 10_000;

    private static final String IDLE_ADVANCE = "or set millrace.idle.advance.ms to have it follow the wall clock";

    private final Group group;
    private final NodeHold held;
    private final Hold hold;

    private final List<GraphNode> all;

    /** Those of them whose output is missed. The one that was given most comes first. */
    private final List<GraphNode> nodes;

    private HoldFindings(Group group, NodeHold held, GraphNode holder) {
        this.group = group;
        this.held = held;
        this.hold = held.hold();
        this.all = group.topology.stream()
                .filter(node -> Group.holdTogether(node, holder))
                .toList();
        this.nodes = all.stream()
                .filter(node -> all.stream().noneMatch(other -> node.children().contains(other.name())))
                .sorted(Comparator.comparingLong(node -> -group.into(node).total()))
                .toList();
    }

    static List<Finding> of(Group group) {
        return group.holds().stream()
                .flatMap(held -> group.topology.stream()
                        .filter(node -> node.name().equals(held.node()))
                        .flatMap(node -> new HoldFindings(group, held, node).find().stream()))
                .toList();
    }

    private Optional<Finding> find() {
        Finding finding = switch (hold.cause()) {
            case WINDOW -> byEventTime("Results are held until their window closes", "result");
            case TIME_LIMIT -> byEventTime("Updates are held until their time limit ends", "update");
            case JOIN_WINDOW ->
                byEventTime("Records without a partner are held until the join's window closes", "record");
            case JOIN_GRACE -> byEventTime("Records are held until the join's grace period ends", "record");
            case EVENT_TIME_TIMERS -> byEventTime("Timers wait for event time", "timer");
            case WALL_CLOCK_TIMERS -> byWallClock(Kind.HELD, "Timers wait for the wall clock", holds("timer"));
            case EVENT_TIME_EXPIRY -> byEventTime(Kind.SCHEDULED, "Rows will expire", holds("row"), IDLE_ADVANCE);
            case WALL_CLOCK_EXPIRY -> byWallClock(Kind.SCHEDULED, "Rows will expire", holds("row"));
            case STREAM_TIME_PUNCTUATOR ->
                byEventTime(
                        Kind.SCHEDULED,
                        "A punctuator waits for event time",
                        punctuates(),
                        "or punctuate by the wall clock");
            case WALL_CLOCK_PUNCTUATOR ->
                byWallClock(Kind.SCHEDULED, "A punctuator waits for the wall clock", punctuates());
            case CALLS_IN_FLIGHT -> calls();
            case RETRIES ->
                finding(
                        Kind.FAILING_CALLS,
                        Level.WARNING,
                        "Asynchronous calls fail",
                        "%s holds %s whose last call failed. The next attempt is at %s."
                                .formatted(name(), counted("record"), Words.time(hold.firstMs())));
            case OTHER_INPUT ->
                inputWaits(
                        "another input",
                        "Its task takes records in the order of their timestamps, and another of its partitions may have earlier ones. max.task.idle.ms says how long an empty one is waited for.");
            case TABLE -> inputWaits("its table", "The table that it is joined with still has a backlog upstream.");
        };
        boolean matters = switch (finding.kind()) {
            case SLOW_CALLS -> true;
            case INPUT_WAITS -> isStalled();
            case SCHEDULED -> nodes.stream().noneMatch(node -> node.children().isEmpty() || passesRecords(node));
            default -> nodes.stream().noneMatch(this::passesRecords);
        };
        return matters ? Optional.of(finding) : Optional.empty();
    }

    private boolean passesRecords(GraphNode node) {
        return group.into(node).recent() > 0 && group.outOf(node).recent() > 0;
    }

    /** Short waits are how inputs are merged. A task that waits has read no more than the first record of each. */
    private boolean isStalled() {
        return group.windowMs() >= Diagnosis.SETTLED_MS
                && group.runningTasks()
                        .anyMatch(task -> task.id().equals(held.task())
                                && group.readBy(task.id()).recent()
                                        <= task.inputs().size());
    }

    private Finding inputWaits(String what, String why) {
        return finding(
                Kind.INPUT_WAITS,
                Level.WARNING,
                "%s waits for %s".formatted(name(), what),
                "It has %s queued. %s".formatted(counted("record"), why));
    }

    private String holds(String noun) {
        return "%s holds %s. The first is due".formatted(name(), counted(noun));
    }

    private String punctuates() {
        return "%s may keep records for its punctuator, which runs next".formatted(name());
    }

    private Finding byWallClock(Kind kind, String headline, String due) {
        return finding(kind, Level.NOTE, headline, "%s at %s.".formatted(due, Words.time(hold.firstMs())));
    }

    private Finding calls() {
        long ageMs = hold.clockMs() - hold.firstMs();
        return finding(
                ageMs < SLOW_CALL_MS ? Kind.HELD : Kind.SLOW_CALLS,
                ageMs < SLOW_CALL_MS ? Level.NOTE : Level.WARNING,
                "Records wait for asynchronous calls",
                "%s holds %s. Its oldest open call was made %s ago."
                        .formatted(name(), counted("record"), Words.duration(ageMs)));
    }

    private Finding byEventTime(String headline, String noun) {
        return byEventTime(Kind.HELD, headline, holds(noun), IDLE_ADVANCE);
    }

    private Finding byEventTime(Kind kind, String headline, String due, String otherRemedy) {
        String what = "%s when event time reaches %s".formatted(due, Words.time(hold.firstMs()));
        Optional<OperatorTime> behind = group.watermarks().stream()
                .filter(mark -> Group.heldMs(mark) >= HELD_MS
                        && all.stream().anyMatch(node -> node.name().equals(mark.node())))
                .findFirst();
        if (behind.isPresent()) {
            OperatorTime mark = behind.get();
            String where = mark.timeMs() < 0
                    ? "Its watermark has not started"
                    : "Its watermark is %s behind its newest record".formatted(Words.duration(Group.heldMs(mark)));
            return finding(
                    Kind.WATERMARK_HELD,
                    Level.WARNING,
                    "Event time is held back by " + mark.heldBy(),
                    "%s. %s, and moves once that partition has caught up.".formatted(what, where));
        }
        String distance = hold.clockMs() < 0
                ? ""
                : ", which is %s away".formatted(Words.duration(hold.firstMs() - hold.clockMs()));
        String remedy =
                group.windowMs() < Diagnosis.SETTLED_MS || nodes.stream().anyMatch(group::isFed)
                        ? "Event time moves with the timestamps of new records."
                        : "Without new records event time stands still. Send a later one, %s.".formatted(otherRemedy);
        return finding(kind, Level.NOTE, headline, "%s%s. %s".formatted(what, distance, remedy));
    }

    private String name() {
        return nodes.get(0).name();
    }

    private String counted(String noun) {
        return hold.count() == Hold.UNCOUNTED ? noun + "s" : Words.count(hold.count(), noun);
    }

    private Finding finding(Kind kind, Level level, String headline, String detail) {
        return new Finding(
                kind,
                level,
                headline,
                detail,
                nodes.stream().map(GraphNode::name).toList());
    }
}
