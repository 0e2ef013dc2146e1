package io.millrace.state.memory;

import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Whether the stores that an application has registered have uncommitted writes, and the heap that their changelog records
 * take. What changes that heap needs the task's lock.
 */
final class RegisteredWrites {
    private final TaskMemory memory;
    private boolean anyUnsealed;
    private boolean anySealed;
    private long unsealedBytes;
    private long sealedBytes;

    RegisteredWrites(TaskMemory memory) {
        this.memory = memory;
    }

    void note() {
        anyUnsealed = true;
    }

    /** Counts a write's changelog record. */
    void count(byte[] key, byte @Nullable [] value, Header[] headers) {
        long bytes = (long) PendingWrite.OVERHEAD_BYTES + key.length + Entry.length(value) + Entry.bytesOf(headers);
        unsealedBytes += bytes;
        memory.countUncommitted(bytes);
    }

    /** The unsealed records have moved to a file. */
    void overflow() {
        memory.countUncommitted(-unsealedBytes);
        unsealedBytes = 0;
    }

    void seal() {
        anySealed |= anyUnsealed;
        sealedBytes += unsealedBytes;
        anyUnsealed = false;
        unsealedBytes = 0;
    }

    void confirm() {
        memory.countUncommitted(-sealedBytes);
        anySealed = false;
        sealedBytes = 0;
    }

    boolean anyUnsealed() {
        return anyUnsealed;
    }

    boolean anySealed() {
        return anySealed;
    }
}
