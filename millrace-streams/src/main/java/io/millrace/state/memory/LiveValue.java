package io.millrace.state.memory;

import org.jspecify.annotations.Nullable;

/** The object that a pending row was last given. Only the owner attaches one, and any reader may have it serialized. */
final class LiveValue<V> {
    final LiveValues<V> owner;
    final PendingWrite write;
    V object;
    boolean immutable;

    /** Whether the entry's bytes are only a stand-in of about the right size. Guarded by the task's lock. */
    boolean unserialized;

    /** The object's footprint when it was last estimated, and when its row was last serialized. */
    long heapBytes;

    long heapBytesOfRow;

    /** How many more updates that estimate stands for. */
    int estimateLasts;

    LiveValue(LiveValues<V> owner, PendingWrite write, V object) {
        this.owner = owner;
        this.write = write;
        this.object = object;
    }

    void serialize() {
        owner.serialize(this);
    }

    /** What a reader of the row would get, or null if that takes the deserializer. */
    @Nullable
    V shareable() {
        return immutable ? owner.codec.reread(object) : null;
    }
}
