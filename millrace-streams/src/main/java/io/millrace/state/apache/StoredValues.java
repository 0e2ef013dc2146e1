package io.millrace.state.apache;

import io.millrace.state.Row;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreSpec;
import io.millrace.state.rocksdb.FamilyNames;
import io.millrace.state.typed.ValueLayout;
import java.util.Objects;
import org.apache.kafka.streams.DslStoreFormat;

/** The column family in which Kafka Streams keeps a store's rows, and the bytes of their values there. */
public final class StoredValues {
    private static final String TIMESTAMPED = "keyValueWithTimestamp";

    public final FamilyNames families;
    public final ValueLayout layout;
    private final StoreSpec spec;

    public StoredValues(StoreSpec spec) {
        this.spec = spec;
        this.families = new FamilyNames(familyOf(spec), Marks.FAMILY);
        this.layout = layoutOf(spec, spec.format());
    }

    /** Sessions that are emitted on close have bare values, even in the family for headers. */
    private static ValueLayout layoutOf(StoreSpec spec, DslStoreFormat format) {
        StoreKind kind = spec.shape().kind();
        return ValueLayout.of(
                kind, kind == StoreKind.SESSION && spec.apache().isByTime() ? DslStoreFormat.PLAIN : format);
    }

    private static String familyOf(StoreSpec spec) {
        StoreKind kind = spec.shape().kind();
        boolean byTime = spec.apache().isByTime();
        return switch (spec.apache().supplied()) {
            case PLAIN -> FamilyNames.DEFAULT;
            case TIMESTAMPED ->
                kind == StoreKind.SESSION || kind == StoreKind.VERSIONED || byTime ? FamilyNames.DEFAULT : TIMESTAMPED;
            case HEADERS ->
                kind == StoreKind.SESSION
                        ? "sessionKeyValueWithHeaders"
                        : byTime ? "windowKeyValueWithHeaders" : "keyValueWithTimestampAndHeaders";
        };
    }

    /** A value as the store's own family would have it. Another family holds it if the store's format has changed. */
    public byte[] convertedFrom(String family, byte[] stored) {
        if (family.equals(families.rows())) {
            return stored;
        }
        DslStoreFormat former = family.endsWith("Headers")
                ? DslStoreFormat.HEADERS
                : family.equals(TIMESTAMPED) || spec.apache().isByTime()
                        ? DslStoreFormat.TIMESTAMPED
                        : DslStoreFormat.PLAIN;
        Row row = layoutOf(spec, former).unpack(stored, 0, 0, stored);
        ValueLayout wanted = spec.isWrapped() ? layoutOf(spec, spec.apache().supplied()) : layout;
        return Objects.requireNonNull(wanted.pack(row.value(), row.timestampMs(), row.headers()));
    }
}
