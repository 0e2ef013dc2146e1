package org.apache.kafka.streams.kstream;

/** A joiner for global tables that sees both the stream record's key and the key looked up. It must change neither. */
@FunctionalInterface
public interface ValueJoinerWithStreamAndMappedKey<StreamKey, TableKey, StreamValue, TableValue, VOut> {
    VOut apply(StreamKey streamKey, TableKey mappedKey, StreamValue streamValue, TableValue tableValue);
}
