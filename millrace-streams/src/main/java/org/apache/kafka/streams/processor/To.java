package org.apache.kafka.streams.processor;

import java.util.Objects;

/** The child and the timestamp for a forward through the untyped {@link ProcessorContext}. */
public class To {
    protected String childName;
    protected long timestamp;

    private To(String childName, long timestamp) {
        this.childName = childName;
        this.timestamp = timestamp;
    }

    protected To(To to) {
        this(to.childName, to.timestamp);
    }

    protected void update(To to) {
        childName = to.childName;
        timestamp = to.timestamp;
    }

    public static To child(String childName) {
        return new To(childName, -1);
    }

    public static To all() {
        return new To(null, -1);
    }

    /** Changes this object's timestamp. */
    public To withTimestamp(long timestamp) {
        this.timestamp = timestamp;
        return this;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof To that && Objects.equals(childName, that.childName) && timestamp == that.timestamp;
    }

    @Override
    public int hashCode() {
        throw new UnsupportedOperationException("To is mutable, so it cannot be a key of a hash collection");
    }

    @Override
    public String toString() {
        return "To{childName='" + childName + "', timestamp=" + timestamp + "}";
    }
}
