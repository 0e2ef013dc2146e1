package org.apache.kafka.streams.kstream;

/** Combines the two values of a join. In left and outer joins, a side without a match is null. */
@FunctionalInterface
public interface ValueJoiner<V1, V2, VR> {
    VR apply(V1 value1, V2 value2);
}
