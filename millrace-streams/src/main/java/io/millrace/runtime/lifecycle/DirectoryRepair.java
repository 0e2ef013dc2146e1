package io.millrace.runtime.lifecycle;

import io.millrace.guard.Guard;
import io.millrace.state.rocksdb.Database;
import org.slf4j.LoggerFactory;

/** Writes again what an instance had in its state directory, if that is deleted while it runs. For one thread at a time. */
public final class DirectoryRepair implements Runnable {
    private final StateDirectory directory;
    private final Guard guard;
    private final ApacheBarrier barrier;
    private final boolean keepsFiles;
    private boolean failing;

    DirectoryRepair(StateDirectory directory, Guard guard, ApacheBarrier barrier, boolean keepsFiles) {
        this.directory = directory;
        this.guard = guard;
        this.barrier = barrier;
        this.keepsFiles = keepsFiles;
    }

    @Override
    public void run() {
        try {
            if (directory.retakeIfDeleted()) {
                barrier.restore();
                guard.noteUnloggedStores();
            }
            Database.tendAllIn(directory.path());
            failing = false;
        } catch (RuntimeException e) {
            if (keepsFiles && !failing) {
                LoggerFactory.getLogger(DirectoryRepair.class)
                        .error("Files in {} have been deleted, and cannot be written again yet.", directory.path(), e);
            }
            failing = true;
        }
    }
}
