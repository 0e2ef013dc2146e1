package io.millrace.bench.data;

/** A fingerprint of a set of records that ignores their order, but not a lost, doubled or changed one. */
public record Checksum(long records, long hash) {
    @Override
    public String toString() {
        return "%,d records with hash %016x".formatted(records, hash);
    }
}
