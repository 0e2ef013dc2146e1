package io.millrace.runtime.lifecycle;

import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.jspecify.annotations.Nullable;

/** What the application may change, from any thread, while its instance runs. */
public final class Controls {
    public volatile @Nullable StateRestoreListener restoreListener;
    public volatile @Nullable StandbyUpdateListener standbyListener;
    public volatile boolean paused;
}
