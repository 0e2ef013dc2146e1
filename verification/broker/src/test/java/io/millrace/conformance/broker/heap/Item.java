package io.millrace.conformance.broker.heap;

/** A record without its filler. No two in one stream share an id. */
public record Item(long key, long id, long timestampMs) {
    Item withKey(long other) {
        return new Item(other, id, timestampMs);
    }

    Item withId(long other) {
        return new Item(key, other, timestampMs);
    }
}
