package io.millrace.runtime.restore;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.StandbyUpdateListener.SuspendReason;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** Tells the application's listener of a standby's many rounds as of one update. */
final class StandbyListenerAdapter implements StateRestoreListener {
    private record Feed(TopicPartition log, String store) {}

    private record Progress(long lastOffset, long end) {}

    private final TaskId task;
    private final @Nullable StandbyUpdateListener listener;
    private final Map<Feed, Progress> feeds = new LinkedHashMap<>();

    StandbyListenerAdapter(TaskId task, @Nullable StandbyUpdateListener listener) {
        this.task = task;
        this.listener = listener;
    }

    @Override
    public void onRestoreStart(TopicPartition log, String store, long start, long end) {
        if (feeds.put(new Feed(log, store), new Progress(start - 1, end)) == null) {
            tell(to -> to.onUpdateStart(log, store, start));
        }
    }

    @Override
    public void onBatchRestored(TopicPartition log, String store, long lastOffset, long count) {
        Progress now = feeds.merge(
                new Feed(log, store),
                new Progress(lastOffset, lastOffset + 1),
                (before, batch) -> new Progress(lastOffset, before.end()));
        tell(to -> to.onBatchLoaded(log, store, task, lastOffset, count, now.end()));
    }

    @Override
    public void onRestoreEnd(TopicPartition log, String store, long total) {}

    void suspend(SuspendReason reason) {
        feeds.forEach((feed, progress) -> tell(
                to -> to.onUpdateSuspended(feed.log(), feed.store(), progress.lastOffset(), progress.end(), reason)));
    }

    private void tell(Consumer<StandbyUpdateListener> news) {
        if (listener != null) {
            try {
                news.accept(listener);
            } catch (RuntimeException e) {
                throw new StreamsException("The StandbyUpdateListener failed.", e, task);
            }
        }
    }
}
