package io.millrace.runtime.restore;

import java.util.ArrayList;
import java.util.List;

/**
 * Decides what one restore does with the changelog records that no commit covers.
 *
 * <p>They may be half a commit, whose stages leave the stores fit for a replay only as they were sent. So all of a task's
 * logs get one treatment: if the strays of one cannot be undone, those of the others stand too.
 */
final class StrayPolicy {
    private final boolean standby;
    private final boolean fresh;
    private final List<Replay> undecided = new ArrayList<>();
    private boolean someAreApplied;

    /** @param fresh whether the strays were seen to arrive, so that they are a former owner's and too new for compaction */
    StrayPolicy(boolean standby, boolean fresh) {
        this.standby = standby;
        this.fresh = fresh;
    }

    /** Takes a replay that has read nothing yet. */
    void watch(Replay replay, long committedEnd) {
        someAreApplied |= replay.position() > committedEnd;
        if (replay.stopsBeforeStrays(committedEnd)) {
            undecided.add(replay);
        }
    }

    /** Once every log with strays has been read up to them, lets their replays go on, and returns those. */
    List<Replay> decideIfDue(long nowMs) {
        if (undecided.stream().anyMatch(replay -> replay.phase() != Replay.Phase.BEFORE_STRAYS)) {
            return List.of();
        }
        boolean undoable = !someAreApplied && (fresh || undecided.stream().noneMatch(Replay::hasGapBeforeStrays));
        Replay.Strays treatment =
                !undoable ? Replay.Strays.APPLIED : standby ? Replay.Strays.LEFT : Replay.Strays.RETRACTED;
        List<Replay> decided = List.copyOf(undecided);
        undecided.clear();
        decided.forEach(replay -> replay.treatStrays(treatment, nowMs));
        return decided;
    }
}
