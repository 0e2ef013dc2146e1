package io.millrace.state.memory;

import io.millrace.state.changelog.StoreProgress;
import io.millrace.time.EventClock;
import java.util.List;

/** How far a store has come by now, by its last seal and by its last commit, and so which rows have expired for whom. */
final class ProgressStages {
    final StoreProgress current = new StoreProgress();
    final StoreProgress sealed = new StoreProgress();
    final StoreProgress confirmed = new StoreProgress();

    private final List<StoreProgress> all = List.of(confirmed, sealed, current);
    private final RowLayout layout;

    ProgressStages(RowLayout layout) {
        this.layout = layout;
    }

    StoreProgress of(Reader reader) {
        return reader.confirmedOnly() ? confirmed : current;
    }

    void catchUpWith(StoreProgress stored) {
        all.forEach(stage -> stage.catchUpWith(stored));
    }

    void expire(long timeMs) {
        for (StoreProgress stage : all) {
            stage.clock.advanceTo(timeMs);
            stage.pastFromMs = Long.MAX_VALUE;
        }
    }

    void takeBack(long timeMs) {
        all.forEach(stage -> stage.clock.takeBack(timeMs));
    }

    long oldestVisibleTime(Reader reader) {
        return Math.min(layout.oldestVisibleTime(expiryClock(reader)), of(reader).pastFromMs);
    }

    long oldestHeldTime(Reader reader) {
        return Math.min(oldestTime(reader), of(reader).pastFromMs);
    }

    long oldestTime(Reader reader) {
        return layout.oldestTime(expiryClock(reader));
    }

    // Confirming a seal drops the segments that its clock has expired, so the owner must not write to those meanwhile.
    private EventClock expiryClock(Reader reader) {
        return layout.expiresAtCommit && !reader.confirmedOnly() ? sealed.clock : of(reader).clock;
    }
}
