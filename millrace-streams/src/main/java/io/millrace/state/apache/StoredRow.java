package io.millrace.state.apache;

import org.apache.kafka.common.header.Header;

/** A row on its way between the engines' files. Time and minor are those of Millrace's, in {@code docs/internals/formats.md}. */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared or changed.
public record StoredRow(byte[] key, long time, long minor, byte[] value, long timestampMs, Header[] headers) {}
