package org.apache.kafka.streams.processor.api;

/** Lets the engine and tests create a {@link FixedKeyRecord}. A processor that uses it to change a key breaks partitioning. */
public final class InternalFixedKeyRecordFactory {
    private InternalFixedKeyRecordFactory() {}

    public static <KIn, VIn> FixedKeyRecord<KIn, VIn> create(Record<KIn, VIn> record) {
        return new FixedKeyRecord<>(record.key(), record.value(), record.timestamp(), record.headers());
    }
}
